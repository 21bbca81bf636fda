package dev.headgate;

import java.time.Duration;
import java.util.OptionalInt;

/**
 * Hears what a {@link Limiter} has to report. Override what you need: later versions may add methods.
 *
 * <p>Listeners run in turn on a thread of the limiter's, so one that is slow or throws never touches a decision. If
 * 10,000 events are waiting, further ones are dropped and that is logged.
 */
public interface LimiterListener {
    /** A caller is near or at the end of a limit. */
    default void onAlert(Alert alert) {}

    /** An attempt at a {@link Gate} has ended, or got no permit. A streamed response ends its attempt as it begins. */
    default void onAttempt(AttemptReport attempt) {}

    /** An upstream's answer on this node has paused one of a policy's keys, for this long after the cap. */
    default void onPause(String policy, Duration length) {}

    /** How one attempt at a {@link Gate} went. It holds no key. Later versions may add methods. */
    interface AttemptReport {
        /** How an attempt can end. */
        enum Kind {
            /** The task returned, with no status from 400 up. */
            SUCCESS,

            /** The upstream answered 429, or GitHub's 403 for a secondary limit, whether or not that is retried. */
            THROTTLED,

            /** Its timeout or the call's deadline passed, whether or not that is retried. */
            TIMEOUT,

            /** Another failure that the gate's rule would retry. */
            RETRYABLE_ERROR,

            /** Any other failure. */
            ERROR,

            /** The call was cancelled or interrupted while the task ran. */
            CANCELLED,

            /** It got no permit, and the upstream was not called. */
            BUSY
        }

        /** The name of the call's first policy. */
        String policy();

        /** Which attempt of its call this was, from 1. Any later one is a retry. */
        int number();

        /** How it ended. */
        Kind kind();

        /** The upstream's status, if it answered. */
        OptionalInt status();

        /** How long it waited for its permit, without the backoff before that. */
        Duration waited();

        /** How long the task ran. */
        Duration took();

        /** Whether the call now backs off for another attempt. */
        boolean willRetry();

        /** How many attempts under the policy were still running on this node as this one ended, over all keys. */
        int inFlight();

        /** How many calls were then in the policy's queues on this node, over all keys. */
        int queued();
    }
}
