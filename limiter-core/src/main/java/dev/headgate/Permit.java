package dev.headgate;

import dev.headgate.internal.annotation.CallScope;
import dev.headgate.internal.permit.DecidedPermit;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The answer to a call: granted or refused, and where its limits stood just then. Close it when the call has ended.
 *
 * <p>A permit is safe to use from any thread. Only this library implements it, and later versions may add methods.
 */
public interface Permit extends AutoCloseable {
    /** A granted permit that is under no limit and does nothing. */
    static Permit unlimited() {
        return DecidedPermit.UNLIMITED;
    }

    /**
     * The permit of the innermost {@link RateLimited} method that this thread is running, or else of its request. It is
     * closed for you. Take it before the work moves to another thread. Settling a method's permit passes on to the
     * request the units that the method's policies do not count.
     *
     * <p>The publisher of a method that returns a {@code Mono} or {@code Flux} finds the same permit in its Reactor
     * context, under the key {@code Permit.class}.
     *
     * @throws IllegalStateException if the thread is in neither, as when the method is not woven
     */
    static Permit current() {
        return CallScope.currentPermit();
    }

    /** Whether the call may go ahead. A refused call has been charged nothing. */
    boolean granted();

    /**
     * What is left of the {@linkplain #tightest() tightest} limit, in its unit (millionths for a currency), or {@link
     * Long#MAX_VALUE} if there is none.
     */
    long remaining();

    /**
     * How long until the same call would be granted, if nobody else spends the quota. Empty if it was granted, or if
     * waiting cannot help: the limit is 0, or the cost is above its capacity.
     */
    Optional<Duration> retryAfter();

    /** The limits that applied, in order. Those that are unlimited, or that an outage kept from view, are left out. */
    List<Usage> limits();

    /** The limit that refused the call (if several did, for the longest), else the one with the fewest calls left. */
    Optional<Usage> tightest();

    /** Whether Redis did not answer, so that {@code on-outage} decided, or the call was refused for want of its plan. */
    boolean degraded();

    /**
     * Replaces the estimate that was charged with what the call really cost, in the units that {@code actual} names.
     * What was overestimated goes back to the window that was charged, unless that has ended. An overrun is always
     * charged, even into debt.
     *
     * <p>It works after {@link #close()} too, and does not wait for Redis. Only the first settlement or refund counts:
     * a later one does nothing, as does settling a refusal.
     *
     * @throws IllegalArgumentException for a unit that no policy of the limiter counts; nothing has then been settled
     */
    void settle(Cost actual);

    /** Gives all of the charge back, requests included, and closes the permit. It counts as the one settlement. */
    void refund();

    /**
     * Closes the permit of a call that ended with this HTTP status. Each policy whose {@code refund-on} or {@code
     * count-only} says so gets its charge back, except for what has been {@linkplain #settle settled}. Each whose {@code reset-on} says so resets the key.
     */
    void finish(int status);

    /** Ends the call and frees its slots. What it was charged stays charged, and is no longer reserved. Closing again does nothing. */
    @Override
    void close();
}
