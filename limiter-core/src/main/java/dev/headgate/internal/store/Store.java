package dev.headgate.internal.store;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps counters. It may answer at once or later, on a thread that must not be blocked. */
public interface Store extends AutoCloseable {
    /**
     * Applies all of the steps or none. They are on distinct counters, and are of one sort: all takes, all peeks, all
     * leases, or any mix of the rest, which are never refused.
     */
    CompletableFuture<Outcome> apply(List<Step> steps);

    StoreStatus status();

    /** Sets who hears of the traffic with Redis, if there is any. Null is nobody. */
    default void listen(@Nullable StoreListener listener) {}

    @Override
    void close();
}
