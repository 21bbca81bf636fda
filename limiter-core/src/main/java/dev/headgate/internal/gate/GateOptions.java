package dev.headgate.internal.gate;

import dev.headgate.Gate;
import dev.headgate.Retry;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the caller has set in place of the policy's own settings. */
public record GateOptions(
        @Nullable Duration maxWait, @Nullable Retry retry, Predicate<Gate.Failure> rule, boolean idempotent) {
    public static final GateOptions NONE = new GateOptions(null, null, Gate.Failure::retryable, false);

    @SuppressWarnings("ReferenceEquality") // Lambdas have no other equality.
    boolean hasOwnRule() {
        return rule != NONE.rule;
    }

    public GateOptions asIdempotent() {
        return new GateOptions(maxWait, retry, rule, true);
    }
}
