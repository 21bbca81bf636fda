package dev.headgate.servlet.internal.admin;

import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.internal.response.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The parts of the admin API that only read: the rules and the store. */
final class AdminReports {

    private final Limiter limiter;
    private final Console console;
    private final TrafficStats traffic;

    AdminReports(Limiter limiter, Console console, TrafficStats traffic) {
        this.limiter = limiter;
        this.console = console;
        this.traffic = traffic;
    }

    /** A policy's customers are left out, since their keys may be secrets. */
    JsonObject policies() {
        return new JsonObject()
                .put("loaded-at", console.rulesLoadedAt())
                .put("reload-error", console.reloadError())
                .put("policies", limiter.policies().stream().map(this::describe).toList());
    }

    private JsonObject describe(Policy policy) {
        JsonObject plans = new JsonObject();
        policy.plans().forEach((name, plan) -> plans.put(name, describe(plan.limits())));
        return new JsonObject()
                .put("name", policy.name())
                .put("mode", TrafficStats.word(policy.mode()))
                .put("match", policy.match())
                .put("exempt", policy.exempt())
                .put("when", policy.when())
                .put("unless", policy.unless())
                .put("replaces", policy.replaces())
                .put("key", policy.key())
                .put("missing-key", TrafficStats.word(policy.missingKey()))
                .put("sources", console.sources(policy))
                .put("missing-sources", console.missingSources().getOrDefault(policy.name(), List.of()))
                .put("limits", describe(policy.limits()))
                .put(
                        "lockout-millis",
                        policy.lockout().stream().map(Duration::toMillis).toList())
                .put("plans", plans)
                .put("priorities", policy.priorities())
                .put("on-outage", TrafficStats.word(policy.onOutage()))
                .put("queue", policy.queue().map(AdminReports::describe).orElse(null));
    }

    private static JsonObject describe(Policy.Queue queue) {
        return new JsonObject()
                .put("size", queue.size())
                .put("max-wait-millis", queue.maxWait().toMillis());
    }

    private static JsonObject describe(Map<String, Limit> limits) {
        JsonObject json = new JsonObject();
        limits.forEach(json::put);
        return json;
    }

    private static JsonObject describe(Console.Loss loss) {
        return new JsonObject()
                .put("limit", loss.limit())
                .put("count", loss.count())
                .put("uncharged", loss.uncharged())
                .put("unrefunded", loss.unrefunded());
    }

    JsonObject store() {
        long now = console.epochMicros();
        Console.Storage storage = console.storage();
        // An idle node has not noticed an outage. One late answer is not yet one.
        String outage = storage.outage() != null
                ? storage.outage()
                : console.probeRedis() == null ? null : console.probeRedis();
        return new JsonObject()
                .put("redis", !storage.shared() ? "none" : outage == null ? "up" : "down")
                .put("cause", outage)
                .put("keys", storage.keys())
                .put("evicted", storage.evicted())
                .put("lost", storage.lost())
                .put(
                        "losses",
                        storage.losses().stream().map(AdminReports::describe).toList())
                .put("calls", traffic.redisCalls(now))
                .put("answers", traffic.answers(now));
    }
}
