package dev.headgate.internal.engine;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.config.RedisSettings;
import dev.headgate.internal.config.Rules;
import dev.headgate.internal.store.memory.MemoryStore;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Opens the store that the rules ask for. */
final class Stores {
    private static final int DEFAULT_MAX_KEYS = 1_000_000;
    private static final int BYTES_PER_KEY = 250;

    private Stores() {}

    static boolean isShared(RedisSettings redis, @Nullable Object client) {
        return client != null || redis.url() != null || redis.config() != null;
    }

    /** Where the counters live, in words that hold no secret. */
    static String describe(RedisSettings redis, @Nullable Object client) {
        return isShared(redis, client) ? RedisStores.describe(redis, client) : "memory";
    }

    static OpenedStore open(Rules rules, @Nullable Object client, Ticker ticker, LongSupplier clock) {
        long quarterOfHeap = Runtime.getRuntime().maxMemory() / 4;
        int maxKeys = rules.maxKeys().orElse((int) Math.min(DEFAULT_MAX_KEYS, quarterOfHeap / BYTES_PER_KEY));
        if (isShared(rules.redis(), client)) {
            return RedisStores.open(rules.redis(), client, ticker, clock, maxKeys);
        }
        return new OpenedStore(new MemoryStore(clock, ticker, maxKeys), null);
    }
}
