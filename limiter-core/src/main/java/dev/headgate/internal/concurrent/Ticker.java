package dev.headgate.internal.concurrent;

/** A clock that never goes back, and tasks that run by it. Tasks are short and do not block. */
public interface Ticker {
    /** Microseconds since an arbitrary start. */
    long micros();

    /** Runs a task once, after a delay. */
    Scheduled schedule(long delayMicros, Runnable task);

    /** A task that may not have run yet. */
    interface Scheduled {
        void cancel();
    }
}
