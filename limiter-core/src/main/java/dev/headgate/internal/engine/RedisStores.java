package dev.headgate.internal.engine;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.config.RedisSettings;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.lettuce.LettuceRunner;
import dev.headgate.internal.store.lettuce.LettuceSetup;
import dev.headgate.internal.store.redis.RedisRemote;
import dev.headgate.internal.store.redis.ScriptRunner;
import dev.headgate.internal.store.redisson.RedissonRunner;
import dev.headgate.internal.store.tier.SharedStore;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens a store on Redis. It names no type of either client, so that it can say when Redisson is missing. */
final class RedisStores {
    private static final Logger LOG = LoggerFactory.getLogger(RedisStores.class);
    private static final Duration START_UP_WAIT = Duration.ofSeconds(4);
    private static final Duration WARM_UP_WAIT = Duration.ofSeconds(1);
    private static final long MAX_PATIENCE_MICROS = 25_000;

    /** Redisson is an automatic module, so it does not bring in the explicit modules that it needs. */
    private static final String REDISSON_MODULES = "redisson,io.netty.resolver.dns,org.yaml.snakeyaml";

    /** A class of each of those modules. */
    private static final List<String> REDISSON_CLASSES =
            List.of("org.redisson.Redisson", "io.netty.resolver.dns.DnsNameResolver", "org.yaml.snakeyaml.Yaml");

    private RedisStores() {}

    /**
     * Waits a few seconds for Redis, and then goes on without it.
     *
     * @throws IllegalStateException if Redisson is missing, or if Redis turns down the set-up
     * @throws IllegalArgumentException if the Redisson file cannot be used
     */
    static OpenedStore open(
            RedisSettings settings, @Nullable Object client, Ticker ticker, LongSupplier clockMicros, int maxKeys) {
        long timeoutMicros = TimeUnit.MICROSECONDS.convert(settings.timeout());
        long patienceMicros = Math.min(MAX_PATIENCE_MICROS, timeoutMicros / 4);
        RedisRemote remote = RedisRemote.open(runner(settings, client), settings.prefix(), patienceMicros);
        RemoteFailure failure = remote.awaitConnection(START_UP_WAIT);
        if (failure != null && failure.kind() == RemoteFailure.Kind.REJECTED) {
            remote.close();
            throw new IllegalStateException("cannot use " + describe(settings, client) + ": " + failure.getMessage());
        }
        if (failure != null) {
            LOG.info("Starting without {}: {}", describe(settings, client), failure.getMessage());
        } else {
            remote.checkEviction();
            WarmUp.run(remote, ticker, clockMicros, WARM_UP_WAIT);
        }
        return new OpenedStore(
                SharedStore.over(
                        remote, ticker, clockMicros, timeoutMicros, settings.nodes(), maxKeys, failure == null),
                remote.fleet());
    }

    private static ScriptRunner runner(RedisSettings settings, @Nullable Object client) {
        if (client instanceof LettuceSetup lettuce) {
            if (settings.url() != null || settings.config() != null) {
                LOG.warn(
                        "redis.{} does nothing, since the limiter was given a Lettuce client, as by"
                                + " headgate.use-spring-redis=true. Remove one of the two",
                        settings.url() != null ? "url" : "config");
            }
            return LettuceRunner.open(lettuce);
        }
        requireRedisson();
        if (client != null) {
            return RedissonRunner.forClient(client);
        }
        return settings.config() != null
                ? RedissonRunner.forFile(settings.config())
                : RedissonRunner.forUrl(Objects.requireNonNull(settings.url()));
    }

    private static void requireRedisson() {
        boolean named = RedisStores.class.getModule().isNamed();
        try {
            for (String name : named ? REDISSON_CLASSES : REDISSON_CLASSES.subList(0, 1)) {
                Class.forName(name, false, RedisStores.class.getClassLoader());
            }
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            String cure = "add the dependency org.redisson:redisson";
            if (named) {
                cure += ", and on the module path run java with --add-modules " + REDISSON_MODULES
                        + ", or give your module a \"requires\" for each of these";
            }
            throw new IllegalStateException("counters in Redis need Redisson; " + cure, e);
        }
    }

    static String describe(RedisSettings settings, @Nullable Object client) {
        if (client instanceof LettuceSetup lettuce) {
            return lettuce.describe();
        }
        if (client != null) {
            return "the Redis of the application's RedissonClient";
        }
        String url = settings.url();
        return url == null ? "the Redis of " + settings.config() : url.replaceFirst("//.*@", "//***@");
    }
}
