package dev.headgate.servlet.internal.response;

import dev.headgate.Usage;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;

/** A caller's usage, as customers and operators read it. Money is in whole units, with decimals. */
public final class UsageJson {
    private static final int MONEY_DECIMALS = 6;

    private UsageJson() {}

    public static List<JsonObject> of(List<Usage> limits) {
        return limits.stream().map(UsageJson::of).toList();
    }

    private static JsonObject of(Usage usage) {
        int scale = usage.limit().isMoney() ? MONEY_DECIMALS : 0;
        boolean slots = usage.limit().isConcurrent();
        return new JsonObject()
                .put("name", usage.name())
                .put("plan", usage.plan().orElse(null))
                .put("limit", usage.limit())
                .put("unit", slots ? "concurrent" : usage.limit().unit())
                .put("quota", BigDecimal.valueOf(usage.quota(), scale))
                .put("used", BigDecimal.valueOf(usage.used(), scale))
                .put("reserved", BigDecimal.valueOf(usage.reserved(), scale))
                .put("remaining", BigDecimal.valueOf(usage.remaining(), scale))
                .put("warning", usage.warning())
                .put(
                        "locked-out-until",
                        usage.lockedOutUntil()
                                .map(end -> Instant.ofEpochSecond(RateLimitHeaders.epochSeconds(end)))
                                .orElse(null))
                .put(
                        "blocked-until",
                        usage.blockedUntil()
                                .map(end -> Instant.ofEpochSecond(RateLimitHeaders.epochSeconds(end)))
                                .orElse(null))
                .put(
                        "resets-at",
                        slots ? null : Instant.ofEpochSecond(RateLimitHeaders.epochSeconds(usage.resetsAt())));
    }
}
