package dev.headgate;

import static java.util.Objects.requireNonNull;

import dev.headgate.internal.store.lettuce.LettuceSetup;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisURI;
import java.util.List;

/**
 * The Redis that a Lettuce client leads to, for {@link LimiterBuilder#lettuce}. It is a type of its own so that reflection
 * on the builder does not need Lettuce.
 *
 * <p>The limiter takes the client's addresses, credentials, TLS and socket options as they are now, and connects by itself,
 * on threads of its own. The client is never changed or closed, and may be shut down before the limiter.
 */
public final class LettuceRedis {
    final LettuceSetup setup;

    private LettuceRedis(LettuceSetup setup) {
        this.setup = setup;
    }

    /**
     * The server, Sentinels or Cluster that a {@code RedisClient} or {@code RedisClusterClient} was created with.
     *
     * @throws IllegalArgumentException if it was created without a URI
     */
    public static LettuceRedis of(AbstractRedisClient client) {
        return new LettuceRedis(LettuceSetup.of(requireNonNull(client, "client")));
    }

    /**
     * These servers, in place of any that the client was created with.
     *
     * @param servers for a {@code RedisClusterClient}, some nodes of the Cluster. For a {@code RedisClient}, one URI; or a
     *     master and its replicas, of which the limiter uses the one that takes writes
     * @throws IllegalArgumentException if there is none, or if a URI with Sentinels is not the only one
     */
    public static LettuceRedis of(AbstractRedisClient client, List<RedisURI> servers) {
        return new LettuceRedis(LettuceSetup.of(requireNonNull(client, "client"), List.copyOf(servers)));
    }

    /** Names the servers, and leaves out the credentials. */
    @Override
    public String toString() {
        return setup.describe();
    }
}
