package dev.headgate.internal.store;

import org.jspecify.annotations.Nullable;

/** Reads a store's state for an operator. */
public final class Gauges {
    private final @Nullable LocalTier tier;
    private final CounterTable counters;

    /** Hears of a shared store's traffic, on threads that must not be blocked. */
    public interface Tap {
        /** Takes have been answered: in place of Redis if {@code degraded}, else by Redis if it was asked. */
        void answered(boolean askedRedis, boolean degraded);

        /** A request to Redis has been answered, has failed, or has done neither by its deadline. */
        void exchanged(boolean answered, boolean timedOut, long micros);
    }

    public Gauges(Store store) {
        this.tier = store instanceof LocalTier shared ? shared : null;
        this.counters = tier != null ? tier.guard().fallback().counters() : ((MemoryStore) store).counters();
    }

    public void tap(@Nullable Tap tap) {
        if (tier != null) {
            tier.tap = tap;
            tier.guard().redis().tap = tap;
        }
    }

    public boolean isShared() {
        return tier != null;
    }

    /** Why the breaker is open, or null. */
    public @Nullable String outage() {
        return tier == null ? null : tier.guard().redis().breaker().outage();
    }

    public long keys() {
        return counters.size() + (tier == null ? 0 : tier.states().size());
    }

    public long evicted() {
        return counters.evictions();
    }
}
