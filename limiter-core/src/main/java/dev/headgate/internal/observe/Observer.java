package dev.headgate.internal.observe;

import dev.headgate.LimiterListener;
import org.jspecify.annotations.Nullable;

/**
 * Hears what a limiter does, on the thread that does it, so it must be quick and never block. Of a listener's events it
 * hears those of gates.
 */
public interface Observer extends LimiterListener {
    /** What one policy made of one call. A policy that had room for a call which another refused reports nothing. */
    enum Result {
        GRANTED,
        REFUSED,

        /** A shadow policy would have refused it. */
        SHADOW_REFUSED,

        /** It was turned away through no fault of its own: by {@code on-outage: deny}, or as the limiter closed. */
        UNAVAILABLE
    }

    /** Who answered a request for permits, where the counters are in Redis. */
    enum Tier {
        LOCAL,
        REDIS,
        FALLBACK
    }

    /** How a request to Redis ended. */
    enum Reply {
        OK,
        ERROR,
        TIMEOUT
    }

    /** The limit is the one that refused for longest, by its name in response headers, or null if none did. */
    default void decided(Account account, Result result, @Nullable String limit) {}

    /** A call has started a lock-out, or under a shadow policy would have. */
    default void lockedOut(Account account, long micros) {}

    /** A call that was prepared to wait has its answer, or has given up. The priority is null under a policy that has none. */
    default void waited(String policy, @Nullable String priority, long micros) {}

    /** Whether it wants {@link #spent}, for which every call is followed to its end. */
    default boolean countsSpending() {
        return false;
    }

    /** So much more of a unit is spent under an enforced policy, or less if it is negative. Money is in millionths. */
    default void spent(String policy, @Nullable String plan, String unit, long change) {}

    default void answered(Tier tier) {}

    default void calledRedis(Reply reply, long micros) {}
}
