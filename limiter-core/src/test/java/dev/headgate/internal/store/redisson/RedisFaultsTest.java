package dev.headgate.internal.store.redisson;

import static dev.headgate.internal.store.redisson.Limiters.connected;
import static dev.headgate.internal.store.redisson.Limiters.eventually;
import static dev.headgate.internal.store.redisson.Limiters.take;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Cost;
import dev.headgate.Fleets;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.internal.store.redis.RedisClientKind;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
@ParameterizedClass
@EnumSource(RedisClientKind.class)
class RedisFaultsTest {
    @Parameter
    RedisClientKind client;

    private final RedisServer redis = RedisServer.start();
    private final LogCapture log = new LogCapture();

    @AfterEach
    void stop() {
        log.close();
        redis.close();
    }

    private LimiterBuilder on(String url) {
        return client.on(Limiters.builder(), url);
    }

    private Limiter impatient(String url) {
        return connected(on(url).redisTimeout(Duration.ofMillis(500)).build());
    }

    private void assertOutage(Limiter limiter, String cause) {
        for (int i = 0; i < 20; i++) {
            assertThat(take(limiter, "a")).isEqualTo("outage");
        }
        assertThat(log.lines())
                .filteredOn(line -> line.contains("outage has begun"))
                .last()
                .asString()
                .contains(cause);
    }

    @Test
    void killedAndRestartedEmpty() {
        try (Limiter limiter = impatient(redis.url())) {
            assertThat(take(limiter, "a")).isEqualTo("9 left");
            redis.kill();
            assertOutage(limiter, "Redis");
            redis.restart();
            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
        }
    }

    @Test
    void frozenAndThawedWithNoOldDebitApplied() {
        try (Limiter limiter = impatient(redis.url())) {
            assertThat(take(limiter, "a")).isEqualTo("9 left");
            redis.freeze();
            assertOutage(limiter, "no answer");
            redis.thaw();
            assertThat(take(connected(limiter), "a")).isEqualTo("8 left");
        }
    }

    @Test
    void outOfMemory() {
        try (Limiter limiter = impatient(redis.url())) {
            assertThat(take(limiter, "a")).isEqualTo("9 left");
            redis.cli("config", "set", "maxmemory", "1");
            assertOutage(limiter, "OOM");
            redis.cli("config", "set", "maxmemory", "0");
            assertThat(take(connected(limiter), "a")).isEqualTo("8 left");
        }
    }

    @Test
    void settlingAndLookingDoNotRenewTheShareWhileRedisOnlyReads() {
        Policy budget =
                Policy.named("budget").limit(Limit.parse("1000 tokens/year")).build();
        try (Limiter limiter = connected(on(redis.url()).policy(budget).build())) {
            limiter.usage("budget", "a");
            redis.cli("config", "set", "maxmemory", "1");
            int granted = 0;
            for (int i = 0; i < 50; i++) {
                try (Permit permit = limiter.tryAcquire("budget", "a", Cost.of("tokens", 200))) {
                    if (permit.granted()) {
                        granted++;
                        permit.settle(Cost.of("tokens", 100));
                    }
                }
                limiter.usage("budget", "a");
            }

            assertThat(granted).isEqualTo(9);
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("outage has begun"))
                    .singleElement()
                    .asString()
                    .contains("OOM");
        }
    }

    @Test
    void readOnly() throws IOException {
        try (ServerSocket silentMaster = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Limiter limiter = impatient(redis.url())) {
            assertThat(take(limiter, "a")).isEqualTo("9 left");
            redis.cli("replicaof", "127.0.0.1", Integer.toString(silentMaster.getLocalPort()));
            assertOutage(limiter, "READONLY");
            redis.cli("replicaof", "no", "one");
            assertThat(take(connected(limiter), "a")).isEqualTo("8 left");
        }
    }

    @Test
    void scriptsFlushed() {
        try (Limiter limiter = connected(on(redis.url()).build())) {
            assertThat(take(limiter, "a")).isEqualTo("9 left");
            redis.cli("script", "flush");
            assertThat(take(limiter, "a")).isEqualTo("8 left");
        }
    }

    @Test
    void aSlowReplyIsNotWaitedForAndTheRefusedCallIsRefunded() throws IOException {
        try (FaultyProxy proxy = new FaultyProxy(redis.port());
                Limiter limiter = impatient(proxy.url())) {
            Fleets.leave(limiter);
            redis.cli("flushall");
            proxy.holdReplies();
            assertThat(take(limiter, "a")).isEqualTo("outage");
            String key = redis.cli("keys", "*");
            int charged = Integer.parseInt(redis.cli("strlen", key));
            proxy.releaseReplies();

            eventually(() -> Integer.parseInt(redis.cli("strlen", key)) < charged);
            assertThat(take(limiter, "a")).isEqualTo("9 left");
        }
    }

    @Test
    void aCallWhoseReplyIsLostIsNotSentAgain() throws IOException {
        try (FaultyProxy proxy = new FaultyProxy(redis.port());
                Limiter limiter = impatient(proxy.url())) {
            proxy.holdReplies();
            assertThat(take(limiter, "a")).isEqualTo("outage");
            proxy.loseReplies();

            assertThat(take(connected(limiter), "a")).isEqualTo("8 left");
        }
    }

    @Test
    void aCallThatIsAdmittedWhenItsConnectionIsCutIsNotWrittenBack() throws IOException {
        Policy lenient =
                Limiters.strict("lenient", 10).onOutage(Policy.OnOutage.LOCAL).build();
        try (FaultyProxy proxy = new FaultyProxy(redis.port());
                Limiter limiter = connected(on(proxy.url()).policy(lenient).build())) {
            Fleets.leave(limiter);
            redis.cli("flushall");
            proxy.holdReplies();
            CompletableFuture<Permit> cut = CompletableFuture.supplyAsync(() -> limiter.tryAcquire("lenient", "a"));
            eventually(() -> redis.cli("dbsize").equals("1"));
            proxy.loseReplies();

            assertThat(cut.join()).matches(Permit::granted).matches(Permit::degraded);
            assertThat(connected(limiter).tryAcquire("lenient", "a").remaining())
                    .isEqualTo(8);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PT1H", "PT-1H", "P400D"})
    void aNodeWhoseClockIsOffSharesTheSameWindows(Duration error) {
        Policy mixed = Policy.named("mixed")
                .limit("bucket", Limit.parse("3/h").withExact(true))
                .limit("calendar", Limit.parse("3/year").withExact(true))
                .build();
        InstantSource wrong = InstantSource.offset(InstantSource.system(), error);
        try (Limiter right = connected(on(redis.url()).policy(mixed).build());
                Limiter off = connected(
                        on(redis.url()).policy(mixed).timeSource(wrong).build())) {
            List<Permit> permits = List.of(off, right, off, right, off).stream()
                    .map(limiter -> limiter.tryAcquire("mixed", "a"))
                    .toList();

            assertThat(permits).extracting(Permit::granted).containsExactly(true, true, true, false, false);
            assertThat(permits).noneMatch(Permit::degraded);
            assertThat(permits.get(3)
                            .retryAfter()
                            .orElseThrow()
                            .minus(permits.get(4).retryAfter().orElseThrow()))
                    .isBetween(Duration.ZERO, Duration.ofMinutes(1));
        }
    }

    @Test
    void aForeignValueTroublesOneCallerAndIsNoOutage() {
        try (Limiter limiter = connected(on(redis.url()).build())) {
            Fleets.leave(limiter);
            redis.cli("flushall");
            assertThat(take(limiter, "a")).isEqualTo("9 left");
            String key = redis.cli("keys", "*");
            redis.cli("set", key, "not a counter");

            for (int i = 0; i < 10; i++) {
                assertThat(take(limiter, "a")).isEqualTo("outage");
            }
            assertThat(take(limiter, "b")).isEqualTo("9 left");
            assertThat(redis.cli("get", key)).isEqualTo("not a counter");
            assertThat(log.lines()).filteredOn(line -> line.contains(key)).hasSize(1);
        }
    }

    @Test
    void downAtStartUpAndJoinedLaterWithAWrongPasswordReported() {
        redis.kill();
        // Each waits for Redis, so they start side by side.
        CompletableFuture<Limiter> starting =
                CompletableFuture.supplyAsync(on(redis.url().replace("//", "//nobody:hunter2@"))::build);
        try (Limiter limiter = on(redis.url()).build();
                Limiter mistaken = starting.join()) {
            assertThat(take(limiter, "a")).isEqualTo("outage");
            redis.restart();

            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
            eventually(() -> log.lines().stream().anyMatch(line -> line.matches("ERROR .*name or password.*")));
            assertThat(take(mistaken, "a")).isEqualTo("outage");
            assertThat(log.lines()).noneMatch(line -> line.contains("hunter2"));
        }
    }
}
