package dev.headgate.internal.api;

import static java.util.Objects.requireNonNull;

import dev.headgate.Caller;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.model.Quantities;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One policy, by name or whole, and whom it counts, by key or through a caller.
 *
 * @param estimated the units in which the cost is an estimate
 */
public record CallPart(
        String name,
        @Nullable Policy policy,
        @Nullable String key,
        Caller caller,
        Quantities cost,
        Set<String> estimated,
        @Nullable Plan plan) {
    public static final Caller NOBODY = new Caller() {};

    public static CallPart of(String policy, String key, Quantities cost) {
        return new CallPart(
                requireNonNull(policy, "policy"), null, requireNonNull(key, "key"), NOBODY, cost, Set.of(), null);
    }

    /** At this cost, in the units that have no estimate. */
    public CallPart withCost(Quantities other) {
        return new CallPart(name, policy, key, caller, other.with(cost, estimated::contains), estimated, plan);
    }

    public CallPart withEstimate(Quantities estimate) {
        Quantities both = estimate.with(
                cost, unit -> !estimated.contains(unit) && !estimate.units().contains(unit));
        return new CallPart(name, policy, key, caller, both, estimate.units(), plan);
    }

    public CallPart withPlan(Plan other) {
        return new CallPart(name, policy, key, caller, cost, estimated, other);
    }

    /** Leaves the key out: it may be a secret. */
    @Override
    public String toString() {
        return name;
    }
}
