package dev.headgate.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * The state of a store, for an operator.
 *
 * @param shared whether the counters are in Redis
 * @param outage why the breaker is open, or null if it is closed
 * @param keys the counters that this JVM holds, or knows something about
 * @param evicted how many were forgotten for want of room while in use
 */
public record StoreStatus(boolean shared, @Nullable String outage, long keys, long evicted) {}
