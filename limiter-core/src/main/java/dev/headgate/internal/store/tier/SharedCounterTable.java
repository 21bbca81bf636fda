package dev.headgate.internal.store.tier;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.internal.store.Step;
import org.jspecify.annotations.Nullable;

/** The states of a bounded number of counters. Losing one costs trips to Redis, and never a wrong grant. */
final class SharedCounterTable {
    private record CounterName(String meterId, String key) {}

    private final Cache<CounterName, SharedCounterState> cache;

    SharedCounterTable(int maxKeys) {
        this.cache = Caffeine.newBuilder()
                .maximumSize(maxKeys)
                .executor(Runnable::run)
                .build();
    }

    @Nullable
    SharedCounterState find(Step step) {
        return cache.getIfPresent(new CounterName(step.meter().id(), step.key()));
    }

    SharedCounterState of(Step step) {
        SharedCounterState state = find(step);
        return state != null
                ? state
                : cache.get(new CounterName(step.meter().id(), step.key()), counter -> new SharedCounterState());
    }

    long size() {
        return cache.estimatedSize();
    }

    void clear() {
        cache.invalidateAll();
    }
}
