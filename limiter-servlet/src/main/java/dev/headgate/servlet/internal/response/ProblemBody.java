package dev.headgate.servlet.internal.response;

import static java.util.stream.Collectors.joining;

import dev.headgate.HttpSettings;
import dev.headgate.Limit;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.text.JsonText;
import dev.headgate.internal.text.WaitText;
import dev.headgate.servlet.RefusalWriter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The filter's own answers, as RFC 9457 problem details. They repeat nothing that the client sent. */
public final class ProblemBody implements RefusalWriter {
    private static final String QUOTA_EXCEEDED = "https://iana.org/assignments/http-problem-types#quota-exceeded";

    private final String docsLink;
    private final String upgradeLink;

    public ProblemBody(HttpSettings settings) {
        this.docsLink = link("docs-url", settings.docsUrl());
        this.upgradeLink = link("upgrade-url", settings.upgradeUrl());
    }

    private static String link(String name, Optional<URI> url) {
        return url.map(uri -> ",\"" + name + "\":" + JsonText.string(uri.toASCIIString()))
                .orElse("");
    }

    @Override
    public void write(HttpServletRequest request, HttpServletResponse response, Permit refused) throws IOException {
        List<Usage> violated = refused.limits().stream().filter(Usage::exceeded).toList();
        Optional<Long> wait = refused.retryAfter().map(RateLimitHeaders::seconds);
        String retryAfter = wait.map(seconds -> ",\"retry-after\":" + seconds).orElse("");
        if (violated.isEmpty()) {
            String detail = "Rate limits cannot be checked at the moment. Try again shortly.";
            send(response, "about:blank", "Service Unavailable", detail, retryAfter + docsLink);
            return;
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
        send(response, QUOTA_EXCEEDED, "Too Many Requests", detail(tightest, wait), members);
    }

    void writeInvalid(HttpServletResponse response, String detail) throws IOException {
        String title = switch (response.getStatus()) {
            case HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE -> "Content Too Large";
            case HttpServletResponse.SC_UNSUPPORTED_MEDIA_TYPE -> "Unsupported Media Type";
            case HttpServletResponse.SC_REQUEST_TIMEOUT -> "Request Timeout";
            case HttpServletResponse.SC_SERVICE_UNAVAILABLE -> "Service Unavailable";
            default -> "Bad Request";
        };
        if (response.getStatus() == HttpServletResponse.SC_SERVICE_UNAVAILABLE) {
            response.setHeader("Retry-After", "1");
        }
        send(response, "about:blank", title, detail, docsLink);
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

    private static void send(HttpServletResponse response, String type, String title, String detail, String members)
            throws IOException {
        String json = "{\"type\":\"" + type + "\",\"title\":\"" + title + "\",\"status\":" + response.getStatus()
                + ",\"detail\":" + JsonText.string(detail) + members + "}\n";
        byte[] body = json.getBytes(StandardCharsets.US_ASCII);
        response.setContentType("application/problem+json");
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
