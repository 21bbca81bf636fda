package dev.headgate.servlet.internal.admin;

import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.internal.response.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The parts of the admin API that only read: the rules, this node's traffic, and the store. */
final class AdminReports {
    private static final int LISTED_CALLERS = 10;

    private final Limiter limiter;
    private final Console console;
    private final TrafficStats traffic;
    private final AdminAccounts accounts;

    AdminReports(Limiter limiter, Console console, TrafficStats traffic, AdminAccounts accounts) {
        this.limiter = limiter;
        this.console = console;
        this.traffic = traffic;
        this.accounts = accounts;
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

    JsonObject traffic(String node) {
        long now = console.epochMicros();
        Map<String, JsonObject> policies = traffic.decisions(now);
        Map<String, Integer> inFlight = console.inFlight();
        Map<String, Integer> queued = console.queued();
        policies.forEach((name, json) ->
                json.put("in-flight", inFlight.getOrDefault(name, 0)).put("queued", queued.getOrDefault(name, 0)));
        return new JsonObject()
                .put("node", node)
                .put("now", Instant.ofEpochMilli(now / 1_000))
                .put("step-seconds", TimeSeries.STEP_SECONDS)
                .put("policies", policies.values())
                .put("heaviest", list(traffic.heaviest, now))
                .put("most-refused", list(traffic.mostRefused, now));
    }

    private List<JsonObject> list(TopCallers callers, long now) {
        return callers.rows(now).stream()
                .limit(LISTED_CALLERS)
                .map(row -> accounts.show(row.account())
                        .put("calls", row.calls())
                        .put("refused", row.refused())
                        .put("limit", row.limit()))
                .toList();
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
        return new JsonObject()
                .put("redis", !storage.shared() ? "none" : storage.outage() == null ? "up" : "down")
                .put("cause", storage.outage())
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
