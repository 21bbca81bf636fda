package dev.headgate.internal.engine;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.config.RedisSettings;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.redis.RedisRemote;
import dev.headgate.internal.store.redis.ScriptRunner;
import dev.headgate.internal.store.redisson.RedissonRunner;
import dev.headgate.internal.store.tier.SharedStore;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens a store on Redis. It names no Redisson type, so that it can say when Redisson is missing. */
final class RedisStores {
    private static final Logger LOG = LoggerFactory.getLogger(RedisStores.class);
    private static final Duration START_UP_WAIT = Duration.ofSeconds(4);
    private static final long MAX_PATIENCE_MICROS = 25_000;

    private RedisStores() {}

    /**
     * Waits a few seconds for Redis, and then goes on without it.
     *
     * @throws IllegalStateException if Redisson is missing, or if Redis turns down the set-up
     * @throws IllegalArgumentException if the Redisson file cannot be used
     */
    static Store open(
            RedisSettings settings,
            @Nullable Object redissonClient,
            Ticker ticker,
            LongSupplier clockMicros,
            int maxKeys) {
        long timeoutMicros = TimeUnit.MICROSECONDS.convert(settings.timeout());
        long patienceMicros = Math.min(MAX_PATIENCE_MICROS, timeoutMicros / 4);
        RedisRemote remote = RedisRemote.open(runner(settings, redissonClient), settings.prefix(), patienceMicros);
        RemoteFailure failure = remote.awaitConnection(START_UP_WAIT);
        if (failure != null && failure.kind() == RemoteFailure.Kind.REJECTED) {
            remote.close();
            throw new IllegalStateException(
                    "cannot use " + describe(settings, redissonClient) + ": " + failure.getMessage());
        }
        if (failure != null) {
            LOG.info("Starting without {}: {}", describe(settings, redissonClient), failure.getMessage());
        }
        return SharedStore.over(remote, ticker, clockMicros, timeoutMicros, settings.nodes(), maxKeys, failure == null);
    }

    private static ScriptRunner runner(RedisSettings settings, @Nullable Object redissonClient) {
        try {
            Class.forName("org.redisson.Redisson", false, RedisStores.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(
                    "counters in Redis need Redisson; add the dependency org.redisson:redisson", e);
        }
        if (redissonClient != null) {
            return RedissonRunner.forClient(redissonClient);
        }
        return settings.config() != null
                ? RedissonRunner.forFile(settings.config())
                : RedissonRunner.forUrl(Objects.requireNonNull(settings.url()));
    }

    private static String describe(RedisSettings settings, @Nullable Object redissonClient) {
        if (redissonClient != null) {
            return "the Redis of the application's RedissonClient";
        }
        String url = settings.url();
        return url == null ? "the Redis of " + settings.config() : url.replaceFirst("//.*@", "//***@");
    }
}
