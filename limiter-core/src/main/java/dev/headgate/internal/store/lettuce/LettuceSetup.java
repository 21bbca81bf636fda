package dev.headgate.internal.store.lettuce;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What Headgate takes from an application's Lettuce client. None of it is changed. */
public final class LettuceSetup {
    private static final String GIVE_SERVERS = "give its servers to LettuceRedis.of(client, servers)";

    final ClientOptions options;
    final ClientResources resources;
    final List<RedisURI> servers;
    final boolean clustered;

    private LettuceSetup(AbstractRedisClient client, List<RedisURI> servers) {
        this.options = client.getOptions();
        this.resources = client.getResources();
        this.servers = servers;
        this.clustered = client instanceof RedisClusterClient;
    }

    /** Takes the servers that the client was created with. */
    public static LettuceSetup of(AbstractRedisClient client) {
        Object given = client instanceof RedisClusterClient
                ? read(RedisClusterClient.class, "initialUris", client)
                : read(RedisClient.class, "redisURI", client);
        List<RedisURI> servers = new ArrayList<>();
        if (given instanceof RedisURI server) {
            servers.add(server);
        } else if (given instanceof Iterable<?> several) {
            several.forEach(server -> servers.add((RedisURI) server));
        }
        return of(client, servers);
    }

    public static LettuceSetup of(AbstractRedisClient client, List<RedisURI> servers) {
        if (servers.isEmpty() || servers.stream().anyMatch(LettuceSetup::isBlank)) {
            throw new IllegalArgumentException("this Lettuce client has no URI; " + GIVE_SERVERS);
        }
        LettuceSetup setup = new LettuceSetup(client, servers);
        if ((servers.size() > 1 || setup.clustered)
                && servers.stream().anyMatch(server -> !server.getSentinels().isEmpty())) {
            throw new IllegalArgumentException("a URI with Sentinels must be the only one, and is for a RedisClient");
        }
        return setup;
    }

    /** Lettuce has no getter for a client's URI. */
    private static @Nullable Object read(Class<?> type, String name, AbstractRedisClient client) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(client);
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw new IllegalArgumentException("the URI of this Lettuce client cannot be read; " + GIVE_SERVERS, e);
        }
    }

    private static boolean isBlank(RedisURI server) {
        return server.getHost() == null
                && server.getSocket() == null
                && server.getSentinels().isEmpty();
    }

    boolean hasSentinels() {
        return !servers.get(0).getSentinels().isEmpty();
    }

    /** Names the servers, and no credentials. */
    public String describe() {
        RedisURI first = servers.get(0);
        if (clustered) {
            return "the Redis Cluster at " + names(servers) + " (Lettuce)";
        }
        String where = hasSentinels()
                ? "the Redis " + first.getSentinelMasterId() + " of the Sentinels at " + names(first.getSentinels())
                : "the Redis at " + names(servers);
        return where + " (database " + first.getDatabase() + ", Lettuce)";
    }

    private static String names(List<RedisURI> servers) {
        return servers.stream().map(ServerUris::nameOf).collect(Collectors.joining(", "));
    }
}
