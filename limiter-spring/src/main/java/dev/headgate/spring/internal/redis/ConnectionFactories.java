package dev.headgate.spring.internal.redis;

import dev.headgate.LettuceRedis;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisURI;
import java.util.List;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Finds the Redis behind the application's connection factory. Boot has put the properties, SSL bundles, service connections
 * and customizers into that factory's client, so none of them is read here.
 */
final class ConnectionFactories {
    private static final String NEEDS = "headgate.use-spring-redis=true needs ";

    private ConnectionFactories() {}

    static LettuceRedis redisOf(BeanFactory beans) {
        LettuceConnectionFactory factory = find(beans);
        if (!factory.isRunning()) {
            throw new IllegalStateException(
                    NEEDS + "a LettuceConnectionFactory that starts when it is created; leave its earlyStartup on");
        }
        AbstractRedisClient client = factory.getRequiredNativeClient();
        // Spring has no getter for this one kind of configuration, and gives its client no URI.
        if (new DirectFieldAccessor(factory).getPropertyValue("configuration")
                instanceof RedisStaticMasterReplicaConfiguration listed) {
            List<RedisURI> servers = listed.getNodes().stream()
                    .map(node -> uriOf(node, listed, factory.getClientConfiguration()))
                    .toList();
            return LettuceRedis.of(client, servers);
        }
        return LettuceRedis.of(client);
    }

    private static LettuceConnectionFactory find(BeanFactory beans) {
        ObjectProvider<RedisConnectionFactory> factories = beans.getBeanProvider(RedisConnectionFactory.class);
        RedisConnectionFactory factory = factories.getIfUnique();
        if (factory instanceof LettuceConnectionFactory lettuce) {
            return lettuce;
        }
        if (factory != null) {
            throw new IllegalStateException(
                    NEEDS + "Lettuce, but Spring's Redis client is a "
                            + factory.getClass().getSimpleName()
                            + "; set spring.data.redis.client-type=lettuce, or remove the"
                            + " property and share the counters through Redisson, with headgate.redis.url or a RedissonClient bean");
        }
        throw new IllegalStateException(NEEDS
                + (factories.stream().findAny().isPresent()
                        ? "one RedisConnectionFactory, but there are several; mark one @Primary"
                        : "a RedisConnectionFactory bean; add spring-boot-starter-data-redis, and do not exclude its"
                                + " auto-configuration"));
    }

    private static RedisURI uriOf(
            RedisStandaloneConfiguration node,
            RedisStaticMasterReplicaConfiguration all,
            LettuceClientConfiguration client) {
        RedisURI.Builder uri = RedisURI.Builder.redis(node.getHostName(), node.getPort())
                .withDatabase(all.getDatabase())
                .withSsl(client.isUseSsl())
                .withVerifyPeer(client.getVerifyMode())
                .withStartTls(client.isStartTls());
        client.getClientName().ifPresent(uri::withClientName);
        String user = all.getUsername();
        all.getPassword().toOptional().ifPresent(password -> {
            if (user == null || user.isEmpty()) {
                uri.withPassword(password);
            } else {
                uri.withAuthentication(user, password);
            }
        });
        client.getRedisCredentialsProviderFactory()
                .map(credentials -> credentials.createCredentialsProvider(all))
                .ifPresent(uri::withAuthentication);
        return uri.build();
    }
}
