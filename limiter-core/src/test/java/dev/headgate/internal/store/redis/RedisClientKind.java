package dev.headgate.internal.store.redis;

import dev.headgate.LettuceRedis;
import dev.headgate.LimiterBuilder;
import dev.headgate.internal.store.lettuce.LettuceRunner;
import dev.headgate.internal.store.lettuce.LettuceSetup;
import dev.headgate.internal.store.redisson.RedissonRunner;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;

/** The clients that tests run over. Those of Lettuce have its defaults, so they would resend, and refresh no topology. */
public enum RedisClientKind {
    REDISSON,
    LETTUCE;

    /** Shared by the Lettuce clients, which never connect and so have nothing to close. */
    private static final class Shared {
        static final ClientResources RESOURCES = ClientResources.create();
    }

    public static RedisClient lettuce(String url) {
        return RedisClient.create(Shared.RESOURCES, url);
    }

    public static RedisClusterClient lettuceCluster(String url) {
        return RedisClusterClient.create(Shared.RESOURCES, RedisURI.create(url));
    }

    /** Adds the user of the manual's ACL. */
    public static String asDocumentedUser(String url) {
        return url.replace("//", "//headgate:PASSWORD@");
    }

    public LimiterBuilder on(LimiterBuilder builder, String url) {
        return this == REDISSON ? builder.redisUrl(url) : builder.lettuce(LettuceRedis.of(lettuce(url)));
    }

    public ScriptRunner runner(String url) {
        return this == REDISSON ? RedissonRunner.forUrl(url) : LettuceRunner.open(LettuceSetup.of(lettuce(url)));
    }
}
