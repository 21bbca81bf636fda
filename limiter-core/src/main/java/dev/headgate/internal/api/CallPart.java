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
 * @param conditional whether the policy's conditions are still to be asked
 * @param onlyBlocks whether another policy has replaced this one, so that it refuses only those whom it blocks */
public record CallPart(
        String name,
        @Nullable Policy policy,
        @Nullable String key,
        Caller caller,
        Quantities cost,
        Set<String> estimated,
        @Nullable Plan plan,
        boolean conditional,
        boolean onlyBlocks,
        @Nullable String priority,
        @Nullable String tenant) {
    public static final Caller NOBODY = new Caller() {};

    public static CallPart of(String policy, String key, Quantities cost) {
        return new CallPart(
                requireNonNull(policy, "policy"),
                null,
                requireNonNull(key, "key"),
                NOBODY,
                cost,
                Set.of(),
                null,
                false,
                false,
                null,
                null);
    }

    public static CallPart of(String name, @Nullable Policy policy, Caller caller) {
        return new CallPart(
                name,
                policy,
                null,
                requireNonNull(caller, "caller"),
                Quantities.NONE,
                Set.of(),
                null,
                true,
                false,
                null,
                null);
    }

    /** For a policy that is known to apply. */
    public CallPart unconditional() {
        return new CallPart(name, policy, key, caller, cost, estimated, plan, false, onlyBlocks, priority, tenant);
    }

    public CallPart replaced() {
        return new CallPart(name, policy, key, caller, cost, estimated, plan, conditional, true, priority, tenant);
    }

    /** At this cost, in the units that have no estimate. */
    public CallPart withCost(Quantities other) {
        return new CallPart(
                name,
                policy,
                key,
                caller,
                other.with(cost, estimated::contains),
                estimated,
                plan,
                conditional,
                onlyBlocks,
                priority,
                tenant);
    }

    public CallPart withEstimate(Quantities estimate) {
        Quantities both = estimate.with(
                cost, unit -> !estimated.contains(unit) && !estimate.units().contains(unit));
        return new CallPart(
                name, policy, key, caller, both, estimate.units(), plan, conditional, onlyBlocks, priority, tenant);
    }

    public CallPart withPlan(Plan other) {
        return new CallPart(
                name, policy, key, caller, cost, estimated, other, conditional, onlyBlocks, priority, tenant);
    }

    public CallPart withPriority(String other) {
        return new CallPart(name, policy, key, caller, cost, estimated, plan, conditional, onlyBlocks, other, tenant);
    }

    public CallPart withTenant(String other) {
        return new CallPart(name, policy, key, caller, cost, estimated, plan, conditional, onlyBlocks, priority, other);
    }

    /** Leaves the key out: it may be a secret. */
    @Override
    public String toString() {
        return name;
    }
}
