package dev.headgate.internal.store.redisson;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.BaseConfig;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConfigSupport;
import org.redisson.config.ConstantDelay;
import org.redisson.config.EqualJitterDelay;
import org.redisson.config.ReadMode;
import org.redisson.config.SingleServerConfig;

/**
 * Settings for a client that runs one script and nothing else.
 *
 * <p>Calls are batched and pipelined, so one connection to each master does the work of Redisson's usual 24.
 */
final class ClientConfigs {
    private static final int DEFAULT_PORT = 6379;
    private static final int NETTY_THREADS = 2;
    private static final int CONNECT_MILLIS = 3_000;

    /** A connection that has gone silent is replaced after one to two of these. */
    private static final int PING_MILLIS = 5_000;

    private ClientConfigs() {}

    /** The URL has been checked. {@link URI} would not find a host with an underscore, as containers have. */
    static Config forUrl(String url) {
        URI uri = URI.create(url);
        String authority = uri.getRawAuthority();
        int at = authority.lastIndexOf('@');
        String host = authority.substring(at + 1);
        Config config = new Config();
        SingleServerConfig server = config.useSingleServer();
        if (at >= 0) {
            String credentials = authority.substring(0, at);
            int colon = credentials.indexOf(':');
            String user = decode(credentials.substring(0, Math.max(0, colon)));
            logIn(config, server, user, decode(credentials.substring(colon + 1)));
        }
        server.setAddress(uri.getScheme() + "://" + host + (host.matches(".*:\\d+") ? "" : ":" + DEFAULT_PORT))
                .setDatabase(
                        uri.getPath().length() > 1
                                ? Integer.parseInt(uri.getPath().substring(1))
                                : 0);
        return trim(config);
    }

    /** Redisson 3 takes these only on the server, where Redisson 4 logs a warning about them. */
    @SuppressWarnings("deprecation")
    private static void logIn(
            Config config, SingleServerConfig server, @Nullable String user, @Nullable String password) {
        try {
            config.setUsername(user);
            config.setPassword(password);
        } catch (NoSuchMethodError redisson3) {
            server.setUsername(user);
            server.setPassword(password);
        }
    }

    private static @Nullable String decode(String part) {
        return part.isEmpty() ? null : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    }

    /** Changes the sizes and delays that were left at Redisson's defaults, and what has no use here. */
    static Config trim(Config config) {
        Config defaults = new Config();
        SingleServerConfig usual = defaults.useSingleServer();
        config.setCodec(ByteArrayCodec.INSTANCE);
        if (config.getNettyThreads() == defaults.getNettyThreads()) {
            config.setNettyThreads(NETTY_THREADS);
        }
        BaseConfig<?> servers = ConfigSupport.getConfig(config);
        servers.setRetryAttempts(0);
        // Nothing is retried, but Redisson draws its timer's tick from this delay, and a random one can make it 0.
        servers.setRetryDelay(new ConstantDelay(Duration.ofSeconds(1)));
        servers.setReconnectionDelay(new EqualJitterDelay(Duration.ofMillis(100), Duration.ofSeconds(1)));
        if (servers.getConnectTimeout() == usual.getConnectTimeout()) {
            servers.setConnectTimeout(CONNECT_MILLIS);
        }
        if (servers.getPingConnectionInterval() == usual.getPingConnectionInterval()) {
            servers.setPingConnectionInterval(PING_MILLIS);
        }
        if (servers instanceof SingleServerConfig single) {
            single.setSubscriptionConnectionMinimumIdleSize(0);
            if (isUsualPool(usual, single.getConnectionMinimumIdleSize(), single.getConnectionPoolSize())) {
                single.setConnectionMinimumIdleSize(1).setConnectionPoolSize(1);
            }
        } else if (servers instanceof BaseMasterSlaveServersConfig<?> many) {
            many.setSubscriptionConnectionMinimumIdleSize(0);
            many.setReadMode(ReadMode.MASTER);
            if (isUsualPool(usual, many.getMasterConnectionMinimumIdleSize(), many.getMasterConnectionPoolSize())) {
                many.setMasterConnectionMinimumIdleSize(1);
                many.setMasterConnectionPoolSize(1);
            }
        }
        return config;
    }

    private static boolean isUsualPool(SingleServerConfig usual, int idle, int size) {
        return idle == usual.getConnectionMinimumIdleSize() && size == usual.getConnectionPoolSize();
    }
}
