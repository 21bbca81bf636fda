package dev.headgate.internal.annotation;

import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Policy;
import dev.headgate.RateLimited;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One annotation, checked as far as it can be without a limiter.
 *
 * @param name the name of the policy, in the rules or not
 * @param own the policy that the annotation spells out, or null if it names one in the rules
 * @param shape the window and algorithm of a limit that has a chosen name, as a limit of 1
 * @param cost null if the annotation sets none
 * @param maxWait null unless the annotation sets one beside a policy: its own policy has a queue for it
 */
record DeclaredLimit(
        RateLimited annotation,
        String name,
        @Nullable Policy own,
        @Nullable Limit shape,
        @Nullable Cost cost,
        @Nullable Duration maxWait) {
    private static final int QUEUE_SIZE = 1_000;

    /** Throws an {@link IllegalArgumentException} if the annotation cannot work. */
    static DeclaredLimit of(RateLimited annotation, String generatedName) {
        Cost cost = annotation.cost() == RateLimited.UNSET ? null : Cost.of("requests", annotation.cost());
        Duration maxWait = annotation.maxWait().isEmpty() ? null : maxWait(annotation.maxWait());
        if (!annotation.policy().isEmpty()) {
            refuseBesidePolicy("limit", annotation.limit() != RateLimited.UNSET);
            refuseBesidePolicy("window", !annotation.window().isEmpty());
            refuseBesidePolicy("key", !annotation.key().isEmpty());
            refuseBesidePolicy("when", annotation.when().length > 0);
            refuseBesidePolicy("unless", annotation.unless().length > 0);
            refuseBesidePolicy("algorithm", annotation.algorithm().length > 0);
            refuseBesidePolicy("burst", annotation.burst() != RateLimited.UNSET);
            refuseBesidePolicy("name", !annotation.name().isEmpty());
            return new DeclaredLimit(annotation, annotation.policy(), null, null, cost, maxWait);
        }
        Limit limit = limit(annotation);
        boolean named = !annotation.name().isEmpty();
        String name = named ? annotation.name() : generatedName;
        Policy.Builder policy =
                Policy.named(name).limit(limit).when(annotation.when()).unless(annotation.unless());
        if (!annotation.key().isEmpty()) {
            policy.key(annotation.key());
        }
        if (maxWait != null) {
            policy.queue(QUEUE_SIZE, maxWait);
        }
        Limit shape = named ? Limit.of(1, annotation.window()).withAlgorithm(limit.algorithm()) : null;
        return new DeclaredLimit(annotation, name, policy.build(), shape, cost, null);
    }

    /** A policy is what knows the spellings and the range of a wait. */
    private static Duration maxWait(String typed) {
        try {
            Policy reader = Policy.named("wait")
                    .limit(Limit.unlimited())
                    .queue(1, typed)
                    .build();
            return reader.queue().orElseThrow().maxWait();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("maxWait: " + e.getMessage(), e);
        }
    }

    private static void refuseBesidePolicy(String element, boolean given) {
        if (given) {
            throw new IllegalArgumentException("policy cannot go together with " + element
                    + ", since the policy in the rules decides that; remove one of the two");
        }
    }

    private static Limit limit(RateLimited annotation) {
        if (annotation.limit() == RateLimited.UNSET || annotation.window().isEmpty()) {
            throw new IllegalArgumentException(
                    "give both limit and window, as in (limit = 5, window = \"1m\"), or a policy");
        }
        if (annotation.algorithm().length > 1) {
            throw new IllegalArgumentException("give one algorithm; for two limits, repeat the annotation");
        }
        Limit limit = Limit.of(annotation.limit(), annotation.window());
        if (annotation.algorithm().length == 1) {
            limit = limit.withAlgorithm(annotation.algorithm()[0]);
        }
        if (annotation.burst() != RateLimited.UNSET) {
            limit = limit.withBurst(annotation.burst());
        }
        if (limit.amount() > 0 && annotation.cost() > limit.burst()) {
            throw new IllegalArgumentException("a cost of " + annotation.cost() + " never fits in " + limit
                    + ", which passes at most " + limit.burst() + " at once");
        }
        return limit;
    }

    boolean chargesTheSameAs(DeclaredLimit other) {
        return name.equals(other.name)
                && annotation.key().equals(other.annotation.key())
                && annotation.cost() == other.annotation.cost()
                && hasTheConditionsOf(other);
    }

    boolean hasTheConditionsOf(DeclaredLimit other) {
        return Arrays.equals(annotation.when(), other.annotation.when())
                && Arrays.equals(annotation.unless(), other.annotation.unless());
    }
}
