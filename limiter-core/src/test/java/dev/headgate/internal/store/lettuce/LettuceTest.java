package dev.headgate.internal.store.lettuce;

import static dev.headgate.internal.store.redis.RedisClientKind.LETTUCE;
import static dev.headgate.internal.store.redis.RedisClientKind.REDISSON;
import static dev.headgate.internal.store.redis.RedisClientKind.lettuce;
import static dev.headgate.internal.store.redis.RedisClientKind.lettuceCluster;
import static dev.headgate.internal.store.redisson.Limiters.connected;
import static dev.headgate.internal.store.redisson.Limiters.eventually;
import static dev.headgate.internal.store.redisson.Limiters.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.headgate.Call;
import dev.headgate.LettuceRedis;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.store.redisson.Limiters;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is particular to Lettuce. The tests of the contract, faults, Cluster, Sentinel and TLS run over both clients. */
@Tag("slow")
class LettuceTest {
    private final RedisServer redis = RedisServer.start();
    private final LogCapture log = new LogCapture();

    @AfterEach
    void stop() {
        log.close();
        redis.close();
    }

    private static LimiterBuilder on(AbstractRedisClient client) {
        return Limiters.builder().lettuce(LettuceRedis.of(client));
    }

    private static Set<Thread> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("headgate-redis"))
                .collect(Collectors.toSet());
    }

    private String url(String credentials) {
        return redis.url().replace("//", "//" + credentials + "@");
    }

    @Test
    void nodesOnEitherClientShareCountersAndBlocks() {
        try (Limiter one = connected(LETTUCE.on(Limiters.builder(), redis.url()).build());
                Limiter other =
                        connected(REDISSON.on(Limiters.builder(), redis.url()).build())) {
            assertThat(List.of(take(one, "a"), take(other, "a"), take(one, "a")))
                    .containsExactly("9 left", "8 left", "7 left");
            one.block(Call.to("ten", "eve"), Duration.ofHours(1), "leaked");
            eventually(() -> Console.of(other).interventions().all().findAny().isPresent());
            assertThat(take(other, "eve")).isEqualTo("refused");
        }
    }

    @Test
    void theApplicationsClientIsLeftAsItWasAndMayEndFirst() {
        Set<Thread> before = threads();
        RedisClient client = RedisClient.create(redis.url());
        ClientOptions options = client.getOptions();
        LimiterBuilder builder = Limiters.builder();
        Limiter limiter = builder.lettuce(LettuceRedis.of(client)).build();
        try (limiter) {
            connected(limiter);
            on(client).build().close();
            assertThat(client.getOptions()).isSameAs(options);
            assertThat(client.connect().sync().ping()).isEqualTo("PONG");
            assertThat(threads()).isNotEmpty().allMatch(Thread::isDaemon);

            client.shutdown();
            assertThat(take(limiter, "a")).isEqualTo("9 left");
        } finally {
            client.shutdown();
        }
        assertThat(threads()).isSubsetOf(before);
        eventually(() -> redis.figure("connected_clients") == 1);
    }

    private void assertTurnedDown(AbstractRedisClient client, String cause) {
        assertThatIllegalStateException()
                .isThrownBy(on(client)::build)
                .withMessageContaining(cause)
                .withMessageNotContaining("hunter2")
                .withNoCause();
        assertThat(log.lines()).noneMatch(line -> line.contains("hunter2"));
    }

    @Test
    void mistakesStopStartUpWithTheirCureAndNoPassword() {
        redis.cli("acl", "setuser", "narrow", "on", ">hunter2", "~*", "+ping");
        assertTurnedDown(lettuce(url("nobody:hunter2")), "name or password");
        assertTurnedDown(lettuce(url("narrow:hunter2")), "ACL SETUSER");
        assertTurnedDown(lettuce(redis.url() + "/99"), "give a database that it has");
        assertTurnedDown(lettuceCluster(redis.url()), "not a Cluster");
        assertTurnedDown(lettuce("redis-sentinel://127.0.0.1:" + redis.port() + "#limits"), "list Sentinels");
        try (RedisServer sentinel = RedisServer.start("--sentinel")) {
            assertTurnedDown(lettuce(sentinel.url()), "spring.data.redis.sentinel");
            assertTurnedDown(lettuce("redis-sentinel://127.0.0.1:" + sentinel.port() + "#limits"), "SENTINEL MASTERS");
        }
        redis.cli("config", "set", "requirepass", "hunter2");
        assertTurnedDown(lettuce(redis.url()), "wants a password");
    }

    @Test
    void aClientWithoutAUriNeedsItsServers() {
        try (RedisClient client = RedisClient.create()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> LettuceRedis.of(client))
                    .withMessageContaining("LettuceRedis.of(client, servers)");
            assertThat(LettuceRedis.of(client, List.of(RedisURI.create(url(":hunter2") + "/2"))))
                    .hasToString("the Redis at 127.0.0.1:" + redis.port() + " (database 2, Lettuce)");
        }
    }

    @Test
    void aFormerMasterThatStillTakesWritesIsLeftThoughOneSentinelIsFrozen() {
        try (RedisServer next = RedisServer.start();
                RedisServer frozen = RedisServer.start("--sentinel");
                RedisServer sentinel = RedisServer.start("--sentinel")) {
            sentinel.cli("sentinel", "monitor", "limits", "127.0.0.1", Integer.toString(redis.port()), "1");
            frozen.freeze();
            String uri = "redis-sentinel://127.0.0.1:" + frozen.port() + ",127.0.0.1:" + sentinel.port() + "#limits";
            try (Limiter limiter = connected(on(lettuce(uri)).build())) {
                sentinel.cli("sentinel", "remove", "limits");
                sentinel.cli("sentinel", "monitor", "limits", "127.0.0.1", Integer.toString(next.port()), "1");

                eventually(() -> next.scriptCalls() > 0);
                assertThat(take(limiter, "a")).isEqualTo("9 left");
                assertThat(next.cli("keys", "*{????}?????????????")).isNotEmpty();
            }
        }
    }

    @Test
    void aConnectionThatStaysSilentIsClosedAndItsCommandsFail() {
        OwnLettuce lettuce = new OwnLettuce(LettuceSetup.of(lettuce(redis.url())));
        AtomicLong micros = new AtomicLong();
        try {
            ServerConnection connection =
                    new ServerConnection(lettuce.connect(RedisURI.create(redis.url())), micros::get);
            assertThat(connection.send(Commands.ping()).join()).isEqualTo("PONG");
            redis.freeze();
            CompletableFuture<String> unanswered = connection.send(Commands.ping());

            micros.addAndGet(9_000_000);
            assertThat(connection.inspect()).isFalse();
            micros.addAndGet(2_000_000);
            assertThat(connection.inspect()).isTrue();

            eventually(unanswered::isCompletedExceptionally);
            assertThat(connection.isSpent()).isTrue();
        } finally {
            lettuce.close();
        }
    }

    @Test
    void theBuilderCanBeReflectedOnWithoutLettuce() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, 0)) {
            if (!entry.contains("lettuce-core")) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        try (URLClassLoader loader =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Class<?> builder = Class.forName(LimiterBuilder.class.getName(), true, loader);
            assertThat(builder.getDeclaredMethods())
                    .extracting(Method::toGenericString)
                    .anyMatch(method -> method.contains(".lettuce("));
            assertThat(builder.getDeclaredFields()).isNotEmpty();
        }
    }
}
