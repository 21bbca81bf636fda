package dev.headgate.internal.config;

import static dev.headgate.internal.api.Bridge.API;
import static java.util.Objects.requireNonNull;

import dev.headgate.Policy;
import dev.headgate.Retry;
import dev.headgate.internal.model.TimeSpans;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.text.Numbers;
import dev.headgate.internal.text.Spelling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Reads one entry under {@code policies}. The builder judges the values; this adds where in the file they stand.
 *
 * <p>The limits and routes are read first. From then on the policy is built after each part that has to fit them, so
 * that a misfit is blamed on the line that brought it.
 */
final class PolicyReader {
    private static final int QUEUE_SIZE = 100;
    private static final Duration QUEUE_WAIT = Duration.ofSeconds(10);
    private static final int SLOW_AFTER_PERCENT = 50;
    private static final Duration SLOW_STEP = Duration.ofMillis(100);
    private static final Duration SLOW_MAX = Duration.ofSeconds(2);

    private final Policy.Builder builder;
    private final Section section;
    private final Set<String> resolvers;

    private PolicyReader(Policy.Builder builder, Section section, Set<String> resolvers) {
        this.builder = builder;
        this.section = section;
        this.resolvers = resolvers;
    }

    static Policy read(String name, YamlValue value, Set<String> resolvers) {
        Policy.Builder builder = value.attempt(() -> Policy.named(name));
        if (!value.isMap() && Section.Kind.POLICY.has(name)) {
            throw value.keyError(Spelling.quote(name) + " stands where a policy's name goes; put it under a name, and"
                    + " indent it further");
        }
        return new PolicyReader(builder, new Section(Section.Kind.POLICY, value), resolvers).policy(value);
    }

    private Policy policy(YamlValue policy) {
        section.read("match", this::match);
        section.read("exempt", value -> value.eachInto(builder::exempt));
        section.read("limit", this::onlyLimit);
        section.read("limits", this::namedLimits);
        policy.check(builder::build);
        section.read("key", value -> sources(value, builder::key));
        section.read(
                "missing-key",
                value -> value.check(() -> builder.missingKey(value.choice(Policy.MissingKey.class, "choice"))
                        .build()));
        section.read("when", value -> conditions(value, builder::when));
        section.read("unless", value -> conditions(value, builder::unless));
        section.read("replaces", this::replaces);
        section.read("cost", this::costs);
        section.read("plan", value -> sources(value, builder::planSource));
        section.read("billing-day", value -> sources(value, builder::billingDay));
        section.read("plans", this::plans);
        section.read("queue", this::queue);
        section.read("customers", this::customers);
        section.read("refund-on", value -> value.eachInto(builder::refundOn));
        section.read("count-only", value -> statuses(value, builder::countOnly));
        section.read("reset-on", value -> statuses(value, builder::resetOn));
        section.read("lockout", this::lockout);
        section.read("on-outage", value -> builder.onOutage(value.choice(Policy.OnOutage.class, "choice")));
        section.read(
                "outage-allowance",
                value -> value.into(text ->
                        builder.outageAllowance(Numbers.parsePercent(text)).build()));
        section.read(
                "on-plan-failure", value -> builder.onPlanFailure(value.choice(Policy.OnPlanFailure.class, "choice")));
        section.read(
                "stage",
                value -> sources(value, text -> builder.stage(Spelling.constant(Policy.Stage.class, "stage", text))));
        section.read("mode", value -> builder.mode(value.choice(Policy.Mode.class, "mode")));
        section.read("priorities", this::priorities);
        section.read("priority", value -> sources(value, builder::prioritySource));
        section.read("headroom", this::headroom);
        section.read("slow-down", this::slowDown);
        section.read("retry", value -> builder.retry(retry(value)));
        return policy.attempt(builder::build);
    }

    private void match(YamlValue routes) {
        if (routes.isBlank()) {
            throw routes.error("the value is missing; write a route such as /api/**, or leave \"match\" out");
        }
        routes.eachInto(builder::match);
    }

    private void sources(YamlValue value, Consumer<String> setter) {
        value.into(setter);
        value.check(() -> API.unwrap(builder.build()).checkResolvers(resolvers));
    }

    /** A value may have a comma in it, so several conditions need a list. */
    private void conditions(YamlValue value, Consumer<String> setter) {
        for (YamlValue condition : value.items()) {
            if (condition.isMap()) {
                throw condition.error("expected a condition but found keys; write it with no space after a colon, as in"
                        + " \"role:admin\" or \"header:User-Agent = *bot*\"");
            }
            sources(condition, setter);
        }
    }

    private void replaces(YamlValue names) {
        if (names.isBlank()) {
            throw names.error("the value is missing; name a policy, or leave \"replaces\" out");
        }
        names.eachInto(builder::replaces);
        names.check(builder::build);
    }

    private void onlyLimit(YamlValue value) {
        if (value.isList()) {
            throw value.error("expected one limit but found a list; name several under \"limits\", as in"
                    + " \"limits: { rate: 10/s, daily: 1000/day }\"");
        }
        builder.limit(LimitReader.read(value));
    }

    private void namedLimits(YamlValue limits) {
        if (section.get("limit") != null) {
            throw limits.keyError("both \"limit\" and \"limits\" are given; name every limit under \"limits\"");
        }
        Map<String, YamlValue> entries = limits.entries("daily: 1000/day");
        if (entries.containsKey("allow")
                && entries.keySet().stream().filter(Section.Kind.LIMIT::has).count() > 1) {
            throw limits.keyError("\"limits\" holds limits by name; for a single one, write \"limit\"");
        }
        entries.forEach((name, value) -> value.check(() -> builder.limit(name, LimitReader.read(value))));
    }

    private void costs(YamlValue costs) {
        (costs.isMap() ? costs.entries("tokens: 100") : Map.of(Units.REQUESTS, costs))
                .forEach((unit, value) -> sources(value, text -> builder.cost(unit, text)));
    }

    private void plans(YamlValue plans) {
        PlanReader reader = new PlanReader(builder.build());
        plans.entries("pro: { daily: 10k/day }")
                .forEach((name, value) -> value.check(() -> builder.plan(reader.plan(name, value))));
    }

    private void customers(YamlValue customers) {
        Policy soFar = builder.build();
        PlanReader reader = new PlanReader(soFar);
        Map<String, YamlValue> entries = customers.secretEntries("acme: pro");
        entries.forEach((key, value) -> value.check(() -> builder.customer(key, reader.customer(value))));
        UnmatchedCustomers.warn(
                customers.attempt(builder::build),
                entries.keySet(),
                (key, problem) ->
                        requireNonNull(entries.get(key)).keyError(problem).getMessage());
    }

    private void statuses(YamlValue value, Consumer<String[]> setter) {
        List<String> statuses = new ArrayList<>();
        value.eachInto(status -> {
            setter.accept(new String[] {status});
            statuses.add(status);
        });
        // The builder refuses an empty list.
        value.check(() -> setter.accept(statuses.toArray(String[]::new)));
        value.check(() -> API.unwrap(builder.build()).checkResolvers(resolvers));
    }

    private void lockout(YamlValue value) {
        value.eachInto(builder::lockout);
        if (value.attempt(builder::build).lockout().isEmpty()) {
            throw value.error("the value is missing; write a length such as 30m, or leave \"lockout\" out");
        }
    }

    private void queue(YamlValue value) {
        Section queue = settings(Section.Kind.QUEUE, value);
        int size = queue.parse("size", Numbers::parseInt, QUEUE_SIZE);
        Duration maxWait = queue.parse("max-wait", TimeSpans::duration, QUEUE_WAIT);
        queue.read("size", entry -> entry.check(() -> builder.queue(size, QUEUE_WAIT)));
        queue.read("max-wait", entry -> entry.check(() -> builder.queue(QUEUE_SIZE, maxWait)));
        builder.queue(size, maxWait);
        queue.read("fair-by", entry -> sources(entry, builder::fairBy));
        queue.read(
                "weights",
                weights -> weights.entries("pro: 3")
                        .forEach((plan, weight) -> weight.into(text ->
                                builder.weight(plan, Numbers.parseInt(text)).build())));
    }

    private void priorities(YamlValue names) {
        if (names.isBlank()) {
            throw names.error(
                    "the value is missing; write a list such as [interactive, batch], or leave \"priorities\" out");
        }
        names.eachInto(builder::priorities);
        names.check(builder::build);
    }

    private void headroom(YamlValue shares) {
        shares.entries("interactive: 30%")
                .forEach((priority, share) -> share.into(text ->
                        builder.headroom(priority, Numbers.parsePercent(text)).build()));
    }

    private void slowDown(YamlValue value) {
        Section slow = settings(Section.Kind.SLOW_DOWN, value);
        int after = slow.parse("after", Numbers::parsePercent, SLOW_AFTER_PERCENT);
        slow.read("after", entry -> entry.check(() -> builder.slowDown(after, SLOW_STEP, SLOW_MAX)));
        // A default gives way to the other length where that was typed.
        Duration typedMax = slow.parse("max", TimeSpans::duration, SLOW_MAX);
        Duration step = slow.parse("step", TimeSpans::duration, Collections.min(List.of(SLOW_STEP, typedMax)));
        Duration max = slow.parse("max", TimeSpans::duration, Collections.max(List.of(SLOW_MAX, step)));
        value.check(() -> builder.slowDown(after, step, max));
    }

    private static Retry retry(YamlValue value) {
        if (!value.isMap() && !value.isList() && value.parse(text -> text.matches("(?i)none|off|no|false"))) {
            return Retry.none();
        }
        Section keys = new Section(Section.Kind.RETRY, value);
        Retry retry =
                keys.parse("attempts", text -> Retry.defaults().withAttempts(Numbers.parseInt(text)), Retry.defaults());
        retry = length(keys, "backoff", retry, Retry::withBackoff);
        Duration backoff = retry.backoff();
        retry = length(keys, "max-backoff", retry, Retry::withMaxBackoff);
        if (keys.get("backoff") != null && !retry.backoff().equals(backoff)) {
            throw value.error("\"backoff\" cannot be longer than \"max-backoff\"");
        }
        retry = length(keys, "attempt-timeout", retry, Retry::withAttemptTimeout);
        retry = length(keys, "deadline", retry, Retry::withDeadline);
        retry = keys.apply(
                "repeat",
                retry,
                (before, text) -> before.withRepeat(Spelling.constant(Retry.Repeat.class, "choice", text)));
        return length(keys, "max-pause", retry, Retry::withMaxPause);
    }

    private static Retry length(Section keys, String key, Retry retry, BiFunction<Retry, Duration, Retry> change) {
        return keys.apply(key, retry, (before, text) -> change.apply(before, TimeSpans.duration(text)));
    }

    /** A key with no value could mean the defaults as well as none. */
    private static Section settings(Section.Kind kind, YamlValue value) {
        if (value.isNull()) {
            throw value.error("the value is missing; write {} for the defaults, or leave the key out");
        }
        return new Section(kind, value);
    }
}
