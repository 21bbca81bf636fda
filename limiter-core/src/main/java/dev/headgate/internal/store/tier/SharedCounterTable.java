package dev.headgate.internal.store.tier;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.outage.LastReadings;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The states of a bounded number of counters. Losing one costs trips to Redis, and never a wrong grant. */
final class SharedCounterTable implements LastReadings {
    private record CounterName(String meterId, String key) {}

    private final Cache<CounterName, SharedCounterState> cache;

    private final Ticker ticker;

    SharedCounterTable(Ticker ticker, int maxKeys) {
        this.ticker = ticker;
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

    @Override
    public void ifNew(Step step, LongConsumer used) {
        SharedCounterState state = find(step);
        if (state != null) {
            state.onceForEachReading(cached -> used.accept(cached.usedAt(ticker.micros())));
        }
    }

    long size() {
        return cache.estimatedSize();
    }

    void clear() {
        cache.invalidateAll();
    }
}
