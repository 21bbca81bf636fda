package dev.headgate.servlet.internal.admin;

import dev.headgate.Limiter;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.observe.RulesReport;
import dev.headgate.servlet.internal.response.JsonObject;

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

    JsonObject policies() {
        return JsonObject.of(RulesReport.of(limiter.policies(), console, condition -> condition));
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
        String outage = console.findOutage();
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
