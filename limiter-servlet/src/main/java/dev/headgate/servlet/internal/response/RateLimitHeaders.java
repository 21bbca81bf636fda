package dev.headgate.servlet.internal.response;

import dev.headgate.HttpSettings;
import dev.headgate.Limit;
import dev.headgate.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;

/** Tells the client where it stands: draft 10 of the IETF RateLimit fields, X-RateLimit-* and Retry-After. */
public final class RateLimitHeaders {
    private static final String EXPOSE = "Access-Control-Expose-Headers";

    /** A structured field's integer has at most 15 digits. */
    private static final long MAX_INTEGER = 999_999_999_999_999L;

    /** Proxies and containers fail a response whose headers pass 4 or 8 KB. Past this, only the tightest is added. */
    private static final int MAX_LIST_LENGTH = 1_000;

    private final boolean ietf;
    private final boolean xRateLimit;
    private final boolean retryAfterMillis;
    private final String exposed;

    public RateLimitHeaders(HttpSettings settings) {
        this.ietf = settings.headers().contains(HttpSettings.Headers.IETF);
        this.xRateLimit = settings.headers().contains(HttpSettings.Headers.X_RATELIMIT);
        this.retryAfterMillis = settings.headers().contains(HttpSettings.Headers.RETRY_AFTER_MS);
        this.exposed = (ietf ? "RateLimit, RateLimit-Policy, " : "")
                + (xRateLimit ? "X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset, " : "")
                + (xRateLimit ? "X-RateLimit-Warning, " : "")
                + (retryAfterMillis ? "retry-after-ms, " : "")
                + "Retry-After";
    }

    /** Sets the headers, replacing those of an earlier decision on the same request. */
    public void write(ResponseFields response, RateLimitStatus limitStatus) {
        Usage tightest = limitStatus.tightest();
        Duration wait = limitStatus.retryAfter();
        if (tightest == null && wait == null) {
            return;
        }
        if (ietf && tightest != null) {
            writeIetf(response, limitStatus.limits(), tightest);
        }
        if (xRateLimit && tightest != null) {
            response.set("X-RateLimit-Limit", Long.toString(tightest.quota()));
            response.set("X-RateLimit-Remaining", Long.toString(tightest.remaining()));
            response.set("X-RateLimit-Reset", Long.toString(epochSeconds(tightest.resetsAt())));
            writeWarning(response, limitStatus.limits());
        }
        if (wait != null) {
            response.set("Retry-After", Long.toString(seconds(wait)));
            if (retryAfterMillis) {
                response.set(
                        "retry-after-ms", Long.toString(wait.plusNanos(999_999).toMillis()));
            }
        }
        if (response.has("Access-Control-Allow-Origin")) {
            expose(response);
        }
    }

    private static void writeIetf(ResponseFields response, Collection<Usage> limits, Usage tightest) {
        StringBuilder policies = new StringBuilder(48 * limits.size());
        StringBuilder states = new StringBuilder(48 * limits.size());
        for (Usage usage : limits) {
            if (policies.length() > MAX_LIST_LENGTH && !usage.name().equals(tightest.name())) {
                continue;
            }
            appendName(policies, usage).append(";q=").append(Math.min(usage.quota(), MAX_INTEGER));
            appendUnit(policies, usage.limit());
            if (!usage.limit().isConcurrent()) {
                policies.append(";w=").append(seconds(usage.window()));
            }
            appendName(states, usage).append(";r=").append(Math.min(usage.remaining(), MAX_INTEGER));
            long untilMore = seconds(usage.availableIn());
            // "r=0;t=0" would invite a client to retry at once against a limit that never gives more.
            if (untilMore > 0 || usage.remaining() > 0) {
                states.append(";t=").append(untilMore);
            }
        }
        response.set("RateLimit-Policy", policies.toString());
        response.set("RateLimit", states.toString());
    }

    private static void writeWarning(ResponseFields response, Collection<Usage> limits) {
        StringBuilder warnings = null;
        for (Usage usage : limits) {
            if (usage.warning() && (warnings == null || warnings.length() < MAX_LIST_LENGTH / 2)) {
                warnings = warnings == null ? new StringBuilder() : warnings;
                appendName(warnings, usage).append(";used=").append(Math.min(usage.used(), MAX_INTEGER));
                warnings.append(";q=").append(Math.min(usage.quota(), MAX_INTEGER));
            }
        }
        if (warnings != null) {
            response.set("X-RateLimit-Warning", warnings.toString());
        }
    }

    /** Names of policies and limits hold nothing that a structured string would have to escape. */
    private static StringBuilder appendName(StringBuilder list, Usage usage) {
        return list.append(list.isEmpty() ? "\"" : ", \"").append(usage.name()).append('"');
    }

    /** The draft allows only registered units in {@code qu}, and asks for a vendor's prefix on anything else. */
    private static void appendUnit(StringBuilder item, Limit limit) {
        String unit = limit.unit();
        if (limit.isConcurrent()) {
            item.append(";qu=\"concurrent-requests\"");
        } else if (!unit.equals("requests")) {
            item.append(unit.equals("content-bytes") ? ";qu=\"" : ";headgate-unit=\"")
                    .append(limit.isMoney() ? "micro-" : "")
                    .append(unit)
                    .append('"');
        }
    }

    private void expose(ResponseFields response) {
        if (!response.has(EXPOSE)) {
            response.set(EXPOSE, exposed);
            return;
        }
        Collection<String> lines = response.lines(EXPOSE);
        String already = String.join(", ", lines);
        if (!already.contains(exposed)) {
            response.set(EXPOSE, already + ", " + exposed);
        }
    }

    /** Rounded up, so that a client which waits as told is never early. */
    static long seconds(Duration duration) {
        return duration.plusNanos(999_999_999).toSeconds();
    }

    static long epochSeconds(Instant instant) {
        return instant.plusNanos(999_999_999).getEpochSecond();
    }
}
