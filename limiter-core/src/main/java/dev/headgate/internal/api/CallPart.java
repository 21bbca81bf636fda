package dev.headgate.internal.api;

import static java.util.Objects.requireNonNull;

import dev.headgate.Caller;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.model.Quantities;
import org.jspecify.annotations.Nullable;

/** One policy, by name or whole, and whom it counts, by key or through a caller. */
public record CallPart(
        String name,
        @Nullable Policy policy,
        @Nullable String key,
        Caller caller,
        Quantities cost,
        @Nullable Plan plan) {
    public static final Caller NOBODY = new Caller() {};

    public static CallPart of(String policy, String key, Quantities cost) {
        return new CallPart(requireNonNull(policy, "policy"), null, requireNonNull(key, "key"), NOBODY, cost, null);
    }

    /** Leaves the key out: it may be a secret. */
    @Override
    public String toString() {
        return name;
    }
}
