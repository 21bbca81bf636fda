package dev.headgate.servlet.internal.response;

import static java.util.stream.Collectors.joining;

import dev.headgate.HttpSettings;
import dev.headgate.Limit;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.text.JsonText;
import dev.headgate.internal.text.WaitText;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The limiter's own answers, as RFC 9457 problem details. They repeat nothing that the client sent, and need no servlet API. */
public final class ProblemJson {
    public static final String MEDIA_TYPE = "application/problem+json";

    private static final String QUOTA_EXCEEDED = "https://iana.org/assignments/http-problem-types#quota-exceeded";

    private final String docsLink;
    private final String upgradeLink;

    public ProblemJson(HttpSettings settings) {
        this.docsLink = link("docs-url", settings.docsUrl());
        this.upgradeLink = link("upgrade-url", settings.upgradeUrl());
    }

    private static String link(String name, Optional<URI> url) {
        return url.map(uri -> ",\"" + name + "\":" + JsonText.string(uri.toASCIIString()))
                .orElse("");
    }

    /** The status of a refusal: 429, or 503 if the limits could not be checked. */
    public static int statusOf(Permit refused) {
        return refused.limits().stream().anyMatch(Usage::exceeded) ? 429 : 503;
    }

    public byte[] ofRefusal(Permit refused) {
        List<Usage> violated = refused.limits().stream().filter(Usage::exceeded).toList();
        Optional<Long> wait = refused.retryAfter().map(RateLimitHeaders::seconds);
        String retryAfter = wait.map(seconds -> ",\"retry-after\":" + seconds).orElse("");
        if (violated.isEmpty()) {
            String detail = "Rate limits cannot be checked at the moment. Try again shortly.";
            return json(503, "about:blank", "Service Unavailable", detail, retryAfter + docsLink);
        }
        Usage tightest = refused.tightest().orElse(violated.get(0));
        String names =
                violated.stream().map(usage -> JsonText.string(usage.name())).collect(joining(","));
        Instant reset = Instant.ofEpochSecond(RateLimitHeaders.epochSeconds(tightest.resetsAt()));
        String members = ",\"violated-policies\":[" + names + "]"
                + tightest.plan()
                        .map(plan -> ",\"plan\":" + JsonText.string(plan))
                        .orElse("") + retryAfter
                + (wait.isPresent()
                                && !tightest.limit().isConcurrent()
                                && tightest.explanation().isEmpty()
                        ? ",\"resets-at\":\"" + reset + '"'
                        : "")
                + docsLink + (tightest.blockedUntil().isPresent() ? "" : upgradeLink);
        return json(429, QUOTA_EXCEEDED, "Too Many Requests", detail(tightest, wait), members);
    }

    public byte[] ofInvalid(int status, String detail) {
        String title = switch (status) {
            case 413 -> "Content Too Large";
            case 415 -> "Unsupported Media Type";
            case 408 -> "Request Timeout";
            case 503 -> "Service Unavailable";
            default -> "Bad Request";
        };
        return json(status, "about:blank", title, detail, docsLink);
    }

    private static String detail(Usage usage, Optional<Long> waitSeconds) {
        if (usage.blockedUntil().isPresent()) {
            return "Your access is blocked. Try again in "
                    + WaitText.inWords(Duration.ofSeconds(waitSeconds.orElse(1L))) + ".";
        }
        String limit = usage.plan().map(plan -> "the " + plan + " plan's").orElse("the") + " limit of "
                + inWords(usage.limit());
        if (usage.lockedOutUntil().isPresent() && waitSeconds.isPresent()) {
            return "Requests are locked out, since too many were made under " + limit + ". Try again in "
                    + WaitText.inWords(Duration.ofSeconds(waitSeconds.get())) + ".";
        }
        if (usage.explanation().isPresent()) {
            return usage.explanation().get() + " For now, this request would exceed " + limit
                    + waitSeconds
                            .map(seconds -> ". Try again in " + WaitText.inWords(Duration.ofSeconds(seconds)))
                            .orElse("")
                    + ".";
        }
        if (waitSeconds.isEmpty()) {
            return (usage.quota() == 0
                            ? "This request is under " + limit
                            : "This request costs more than " + limit + " allows at once")
                    + ". Waiting will not help.";
        }
        return "This request would exceed " + limit
                + (usage.limit().isConcurrent()
                        ? ". Try again when an earlier one has ended."
                        : ". Try again in " + WaitText.inWords(Duration.ofSeconds(waitSeconds.get())) + ".");
    }

    /** Without the options that follow in brackets, such as the algorithm, which mean nothing to a customer. */
    private static String inWords(Limit limit) {
        if (limit.isConcurrent()) {
            return limit.amount() + (limit.amount() == 1 ? " request" : " requests") + " at a time";
        }
        String text = limit.toString();
        int options = text.indexOf(" (");
        return options < 0 ? text : text.substring(0, options);
    }

    private static byte[] json(int status, String type, String title, String detail, String members) {
        String json = "{\"type\":\"" + type + "\",\"title\":\"" + title + "\",\"status\":" + status + ",\"detail\":"
                + JsonText.string(detail) + members + "}\n";
        return json.getBytes(StandardCharsets.US_ASCII);
    }
}
