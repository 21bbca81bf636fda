package dev.headgate.internal.store;

/** Hears of a shared store's traffic, on threads that must not be blocked. */
public interface StoreListener {
    /** Takes have been answered: in place of Redis if {@code degraded}, else by Redis if it was asked. */
    void answered(boolean askedRedis, boolean degraded);

    /** A request to Redis has been answered, has failed, or has done neither by its deadline. */
    void exchanged(boolean answered, boolean timedOut, long micros);
}
