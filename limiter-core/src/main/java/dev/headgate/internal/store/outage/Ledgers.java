package dev.headgate.internal.store.outage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The ledgers of a bounded number of counters. One with anything outstanding is kept beside those.
 *
 * <p>A policy keeps up to {@code maxKeys}, so a flood evicts its own. When all together have twice that, the policy that
 * has most gives one up.
 */
final class Ledgers {
    private final Map<Ledger.Name, Ledger> owing = new ConcurrentHashMap<>();
    private final Map<String, Cache<Ledger.Name, Ledger>> recentByPolicy = new ConcurrentHashMap<>();
    private final int maxKeys;

    Ledgers(int maxKeys) {
        this.maxKeys = maxKeys;
    }

    Ledger of(Step step) {
        Ledger.Name name = new Ledger.Name(step.meter().id(), step.key());
        Ledger found = owing.get(name);
        if (found != null) {
            return found;
        }
        Cache<Ledger.Name, Ledger> recent =
                recentByPolicy.computeIfAbsent(step.meter().policy(), this::newCache);
        found = recent.getIfPresent(name);
        if (found != null) {
            return found;
        }
        if (recent.estimatedSize() < maxKeys && size() >= 2L * maxKeys) {
            makeRoom();
        }
        return recent.get(name, absent -> new Ledger(name, owing));
    }

    private Cache<Ledger.Name, Ledger> newCache(String policy) {
        return Caffeine.newBuilder()
                .maximumSize(maxKeys)
                .executor(Runnable::run)
                .build();
    }

    long size() {
        long size = 0;
        for (Cache<Ledger.Name, Ledger> recent : recentByPolicy.values()) {
            size += recent.estimatedSize();
        }
        return size;
    }

    /** Evicts two, so that callers who pick the same one do not leave the size to creep up. */
    private void makeRoom() {
        recentByPolicy.values().stream()
                .max(Comparator.comparingLong(Cache::estimatedSize))
                .ifPresent(largest -> largest.invalidateAll(
                        largest.policy().eviction().orElseThrow().coldest(2).keySet()));
    }

    List<Ledger> of(List<Step> steps) {
        List<Ledger> ledgers = new ArrayList<>(steps.size());
        for (Step step : steps) {
            ledgers.add(of(step));
        }
        return ledgers;
    }

    void clear() {
        recentByPolicy.clear();
        owing.clear();
    }
}
