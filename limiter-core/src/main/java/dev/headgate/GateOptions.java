package dev.headgate;

import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the caller has set in place of the policy's own settings. */
record GateOptions(@Nullable Duration maxWait, @Nullable Retry retry, Predicate<Gate.Failure> rule) {
    static final GateOptions NONE = new GateOptions(null, null, Gate.Failure::retryable);
}
