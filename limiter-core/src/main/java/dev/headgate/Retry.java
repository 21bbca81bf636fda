package dev.headgate;

import dev.headgate.internal.model.TimeSpans;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How outbound calls are retried: {@code retry} in a policy.
 *
 * <p>Every length of time goes from 1 ms to a day; a method that is given anything else throws {@link
 * IllegalArgumentException}. An immutable value.
 */
public final class Retry {
    /**
     * Which calls are sent again when the upstream may have done the work: after a 503, which a proxy can give for a
     * request that it has passed on, and after another error with {@code x-should-retry: true}. A call that was throttled
     * or made no connection is retried under either.
     */
    public enum Repeat {
        /** Every call, as in the vendors' SDKs. A 503 is taken to mean no work, so its estimate comes back. The default. */
        ANY,

        /**
         * Only a request with an idempotent method or an idempotency key, and the calls of a gate that is {@link
         * Gate#asIdempotent()}. The estimate of a 503 stays charged, whether or not the call is repeated.
         */
        IDEMPOTENT
    }

    private static final int MAX_ATTEMPTS = 100;
    private static final Retry DEFAULTS =
            new Retry(4, Duration.ofMillis(200), Duration.ofSeconds(8), null, null, Duration.ofMinutes(1), Repeat.ANY);

    private final int attempts;
    private final Duration backoff;
    private final Duration maxBackoff;
    private final @Nullable Duration attemptTimeout;
    private final @Nullable Duration deadline;
    private final Duration maxPause;
    private final Repeat repeat;

    private Retry(
            int attempts,
            Duration backoff,
            Duration maxBackoff,
            @Nullable Duration attemptTimeout,
            @Nullable Duration deadline,
            Duration maxPause,
            Repeat repeat) {
        this.attempts = attempts;
        this.backoff = backoff;
        this.maxBackoff = maxBackoff;
        this.attemptTimeout = attemptTimeout;
        this.deadline = deadline;
        this.maxPause = maxPause;
        this.repeat = repeat;
    }

    /** Four attempts, backing off from 200 ms to 8 s, pausing for at most a minute, with no timeout and no deadline. */
    public static Retry defaults() {
        return DEFAULTS;
    }

    /** The defaults with a single attempt. */
    public static Retry none() {
        return DEFAULTS.withAttempts(1);
    }

    /** These settings, with so many attempts in all, the first included: 1 to 100. */
    public Retry withAttempts(int attempts) {
        if (attempts < 1 || attempts > MAX_ATTEMPTS) {
            throw new IllegalArgumentException(
                    "the attempts, the first included, must be from 1 to " + MAX_ATTEMPTS + ", not " + attempts);
        }
        return new Retry(attempts, backoff, maxBackoff, attemptTimeout, deadline, maxPause, repeat);
    }

    /** These settings, with this backoff before the second attempt. A shorter longest backoff is raised to it. */
    public Retry withBackoff(Duration backoff) {
        TimeSpans.checkWait("the backoff", backoff);
        Duration longest = backoff.compareTo(maxBackoff) > 0 ? backoff : maxBackoff;
        return new Retry(attempts, backoff, longest, attemptTimeout, deadline, maxPause, repeat);
    }

    /** These settings, with a backoff that grows no further than this. A longer first backoff is lowered to it. */
    public Retry withMaxBackoff(Duration maxBackoff) {
        TimeSpans.checkWait("the longest backoff", maxBackoff);
        Duration first = backoff.compareTo(maxBackoff) > 0 ? maxBackoff : backoff;
        return new Retry(attempts, first, maxBackoff, attemptTimeout, deadline, maxPause, repeat);
    }

    /** These settings, giving up on an attempt after this long. */
    public Retry withAttemptTimeout(Duration timeout) {
        TimeSpans.checkWait("the timeout of an attempt", timeout);
        return new Retry(attempts, backoff, maxBackoff, timeout, deadline, maxPause, repeat);
    }

    /** These settings, giving up on the whole call, its waits included, after this long. */
    public Retry withDeadline(Duration deadline) {
        TimeSpans.checkWait("the deadline", deadline);
        return new Retry(attempts, backoff, maxBackoff, attemptTimeout, deadline, maxPause, repeat);
    }

    /** These settings, pausing for no longer than this whatever an upstream asks for. */
    public Retry withMaxPause(Duration maxPause) {
        TimeSpans.checkWait("the longest pause", maxPause);
        return new Retry(attempts, backoff, maxBackoff, attemptTimeout, deadline, maxPause, repeat);
    }

    /** These settings, repeating these calls when the upstream may have done the work. */
    public Retry withRepeat(Repeat repeat) {
        Objects.requireNonNull(repeat, "repeat");
        return new Retry(attempts, backoff, maxBackoff, attemptTimeout, deadline, maxPause, repeat);
    }

    /** How many attempts are made in all, the first included. */
    public int attempts() {
        return attempts;
    }

    /** The backoff before the second attempt. */
    public Duration backoff() {
        return backoff;
    }

    /** The longest backoff. */
    public Duration maxBackoff() {
        return maxBackoff;
    }

    /** How long one attempt may take, if that is bounded. */
    public Optional<Duration> attemptTimeout() {
        return Optional.ofNullable(attemptTimeout);
    }

    /** How long the whole call may take, if that is bounded. */
    public Optional<Duration> deadline() {
        return Optional.ofNullable(deadline);
    }

    /** The cap on a pause that an upstream asks for. */
    public Duration maxPause() {
        return maxPause;
    }

    /** Which calls are repeated when the upstream may have done the work. */
    public Repeat repeat() {
        return repeat;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Retry that
                && attempts == that.attempts
                && backoff.equals(that.backoff)
                && maxBackoff.equals(that.maxBackoff)
                && Objects.equals(attemptTimeout, that.attemptTimeout)
                && Objects.equals(deadline, that.deadline)
                && maxPause.equals(that.maxPause)
                && repeat == that.repeat;
    }

    @Override
    public int hashCode() {
        return Objects.hash(attempts, backoff, maxBackoff, attemptTimeout, deadline, maxPause, repeat);
    }

    @Override
    public String toString() {
        return "Retry[attempts=" + attempts + ", backoff=" + backoff + ", maxBackoff=" + maxBackoff
                + ", attemptTimeout=" + attemptTimeout + ", deadline=" + deadline + ", maxPause=" + maxPause
                + ", repeat=" + repeat + "]";
    }
}
