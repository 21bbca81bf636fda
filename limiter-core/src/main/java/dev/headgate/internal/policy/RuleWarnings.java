package dev.headgate.internal.policy;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Algorithm;
import dev.headgate.Limit;
import dev.headgate.Policy;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.model.Window;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says in the log, with the cure, where rules that are valid will not do what they seem to. */
final class RuleWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(RuleWarnings.class);

    /** The most entries that a sliding log has. */
    private static final int FULL_LOG = 10_000;

    private RuleWarnings() {}

    static void of(Policy policy) {
        if (!policy.match().isEmpty()) {
            warnOfUnpricedUnits(policy);
        }
        policy.limits()
                .forEach((name, limit) ->
                        warnOfAlgorithm(name.isEmpty() ? policy.name() : policy.name() + "." + name, limit));
    }

    /** "5 attempts/15m" reads like a limit on requests, and would let them all through. */
    private static void warnOfUnpricedUnits(Policy policy) {
        policy.limits().values().stream()
                .map(Limit::unit)
                .filter(unit -> !unit.equals(Units.REQUESTS) && !unit.equals(Units.TOKENS) && !Units.isMoney(unit))
                .filter(unit -> !API.unwrap(policy).costs().containsKey(unit))
                .distinct()
                .forEach(unit -> LOG.warn(
                        "The policy {} counts {} and gives them no cost, so a request is charged none unless the"
                                + " application settles it. To count each request, add \"cost: { {}: 1 }\"",
                        policy.name(),
                        unit,
                        unit));
    }

    private static void warnOfAlgorithm(String name, Limit limit) {
        if (limit.isConcurrent() || limit.isUnlimited()) {
            return;
        }
        boolean requests = limit.unit().equals(Units.REQUESTS);
        if (limit.algorithm() == Algorithm.LEAKY_BUCKET
                && !requests
                && limit.amount() > limit.burst()
                && !API.unwrap(limit).hasChosenBurst()) {
            LOG.warn(
                    "The limit {} is a leaky bucket with a burst of 1, so a call that costs more than that in {} never passes. Set its burst to the largest cost",
                    name,
                    limit.unit());
        }
        Window window = API.unwrap(limit).window();
        if (limit.startsAtFirstUse() && window.calendarUnit() == ChronoUnit.MONTHS) {
            LOG.warn(
                    "The limit {} starts at first use, so it follows no calendar or billing day and lasts {} days. Write its"
                            + " window in days, or use billing-day in place of \"starts\"",
                    name,
                    window.micros() / Window.DAY);
        }
        if (limit.algorithm() == Algorithm.SLIDING_LOG && requests && limit.amount() > FULL_LOG) {
            LOG.warn(
                    "The limit {} is a sliding log of more than {} calls, which can refuse early. Use sliding-window",
                    name,
                    FULL_LOG);
        }
    }

    /** A counter is named by its limit's name, key, unit, window and algorithm, so a change to one forgets what was used. */
    static void ofReload(CompiledRules before, CompiledRules after) {
        Set<String> kept =
                limits(after).map(limit -> limit.meters().get(0).id()).collect(Collectors.toSet());
        List<String> forgotten = limits(before)
                .filter(limit -> limit.meters().get(0).windowMicros() >= Window.HOUR
                        && !kept.contains(limit.meters().get(0).id()))
                .map(CompiledLimit::name)
                .toList();
        if (!forgotten.isEmpty()) {
            LOG.warn(
                    "After this reload, what callers have used under {} no longer counts, since the name, key, unit, window or algorithm has changed or the limit has gone. To keep it, put those back",
                    forgotten);
        }
    }

    private static Stream<CompiledLimit> limits(CompiledRules rules) {
        return rules.definition().policies().stream()
                .flatMap(policy -> rules.compiled(policy.name()).standardLimits().stream());
    }
}
