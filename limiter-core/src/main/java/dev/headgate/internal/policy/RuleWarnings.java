package dev.headgate.internal.policy;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Algorithm;
import dev.headgate.Limit;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.api.PolicySpec;
import dev.headgate.internal.api.Priorities;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.model.Window;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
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
            warnOfLockoutBehindQueue(policy);
            warnOfIdleClasses(policy);
        }
        warnOfLostHeadroom(policy);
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

    /** A request that can wait for its turn is not refused, and a full queue starts no lock-out. */
    private static void warnOfLockoutBehindQueue(Policy policy) {
        Duration maxWait = policy.queue().map(Policy.Queue::maxWait).orElse(null);
        if (maxWait != null
                && !policy.lockout().isEmpty()
                && policy.limits().values().stream()
                        .allMatch(limit -> limit.isConcurrent() || freesARequestWithin(limit, maxWait))) {
            LOG.warn(
                    "The policy {} starts no lock-out, since a request can wait in its queue for longer than any of its limits"
                            + " makes one wait. Shorten max-wait, or add a limit over a longer window",
                    policy.name());
        }
    }

    /** Code can still name a priority or a tenant, or a wait of its own, so these are no faults. */
    private static void warnOfIdleClasses(Policy policy) {
        PolicySpec spec = API.unwrap(policy);
        if (!policy.priorities().isEmpty() && spec.priorities().source() == null) {
            LOG.warn(
                    "Under the policy {} every request has the lowest priority. Say where to read it, as in \"priority: attribute:tier\"",
                    policy.name());
        }
        if (!policy.priorities().isEmpty()
                && policy.queue().isEmpty()
                && spec.priorities().headroom().isEmpty()) {
            LOG.warn(
                    "The priorities of the policy {} do nothing for a request, since none waits. Add a \"queue\" or \"headroom\"",
                    policy.name());
        }
        if (!spec.tenants().weights().isEmpty() && spec.tenants().source() == null) {
            LOG.warn(
                    "The weights of the policy {} do nothing for a request, since it has no tenant. Add \"fair-by: principal\", or the like, to the queue",
                    policy.name());
        }
    }

    private static void warnOfLostHeadroom(Policy policy) {
        Priorities priorities = API.unwrap(policy).priorities();
        int highest = priorities.headroom().keySet().stream()
                .mapToInt(priorities::rankOf)
                .min()
                .orElse(-1);
        Stream.concat(
                        Stream.of(policy.limits()),
                        policy.plans().values().stream().map(Plan::limits))
                .flatMap(limits -> limits.entrySet().stream())
                .filter(entry -> {
                    Limit limit = LimitCompiler.overriding(
                            entry.getValue(),
                            Objects.requireNonNull(policy.limits().get(entry.getKey())));
                    return highest >= 0
                            && !limit.isUnlimited()
                            && limit.amount() > 0
                            && priorities.keptFrom(highest + 1, limit.burst()) == 0;
                })
                .map(entry -> entry.getKey().isEmpty() ? policy.name() : policy.name() + "." + entry.getKey())
                .distinct()
                .forEach(name -> LOG.warn(
                        "The headroom of {}% for {} rounds to nothing under the limit {}, so none of that is kept free. Raise the headroom, or the limit's amount or burst",
                        priorities.percentKeptFrom(highest + 1),
                        priorities.names().get(highest),
                        name));
    }

    private static boolean freesARequestWithin(Limit limit, Duration wait) {
        boolean refills = limit.algorithm() == Algorithm.TOKEN_BUCKET || limit.algorithm() == Algorithm.LEAKY_BUCKET;
        long micros = API.unwrap(limit).window().micros() / (refills ? Math.max(1, limit.amount()) : 1);
        return !limit.isUnlimited()
                && limit.unit().equals(Units.REQUESTS)
                && micros <= TimeUnit.MICROSECONDS.convert(wait);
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
