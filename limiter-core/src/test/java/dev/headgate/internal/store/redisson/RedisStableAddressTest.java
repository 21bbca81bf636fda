package dev.headgate.internal.store.redisson;

import static dev.headgate.internal.store.redisson.Limiters.connected;
import static dev.headgate.internal.store.redisson.Limiters.eventually;
import static dev.headgate.internal.store.redisson.Limiters.redissonFile;
import static dev.headgate.internal.store.redisson.Limiters.take;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.internal.store.redis.ReadOnlyRounds;
import dev.headgate.internal.store.redis.RedisClientKind;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The primary becomes a replica and keeps its connections, while its address leads to the new primary. */
@Tag("slow")
class RedisStableAddressTest {
    private final RedisServer former = RedisServer.start("--repl-diskless-sync-delay", "0");
    private final RedisServer next = RedisServer.start("--replicaof", "127.0.0.1", Integer.toString(former.port()));
    private final FaultyProxy address = new FaultyProxy(former.port());

    RedisStableAddressTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        address.close();
        former.close();
        next.close();
    }

    private void assertFollows(LimiterBuilder builder) {
        try (Limiter limiter = connected(builder.build())) {
            assertThat(take(limiter, "a")).isEqualTo("9 left");
            double written = former.figure("master_repl_offset");
            eventually(() -> next.cli("info", "replication").contains("master_link_status:up")
                    && next.figure("slave_repl_offset") >= written);
            next.cli("replicaof", "no", "one");
            former.cli("replicaof", "127.0.0.1", Integer.toString(next.port()));
            address.pointAt(next.port());

            assertThat(take(limiter, "a")).isEqualTo("outage");
            assertThat(take(connected(limiter), "a")).isEqualTo("8 left");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aUrlFollowsAndLeavesNoConnectionBehind(RedisClientKind client) {
        RedisSetUpTest.addDocumentedUser(former);
        RedisSetUpTest.addDocumentedUser(next);
        String url = address.url().replace("//", "//headgate:PASSWORD@");
        try (Limiter staying = connected(client.on(Limiters.builder(), url).build())) {
            assertFollows(client.on(Limiters.builder(), url));
            connected(staying);
            eventually(() -> !former.cli("client", "list").contains("user=headgate"));
        }
    }

    @Test
    void aRedissonFileFollows(@TempDir Path folder) throws IOException {
        assertFollows(Limiters.builder()
                .redisConfig(redissonFile(folder, "singleServerConfig: { address: '" + address.url() + "' }")));
    }

    @Test
    void anApplicationsClientFollowsAndItsOwnCommandsAreNotCutOff() throws Exception {
        Config config = new Config().setNettyThreads(2);
        config.useSingleServer()
                .setAddress(address.url())
                .setTimeout(60_000)
                .setRetryAttempts(0)
                .setConnectionMinimumIdleSize(4);
        RedissonClient client = Redisson.create(config);
        try {
            AtomicInteger heard = new AtomicInteger();
            client.getTopic("theirs").addListener(String.class, (channel, message) -> heard.incrementAndGet());
            CompletableFuture<Void> done = new CompletableFuture<>();
            CompletableFuture<Void> reads = CompletableFuture.runAsync(() -> {
                while (!done.isDone()) {
                    assertThat(client.getBucket("theirs").isExists()).isFalse();
                }
            });
            try {
                assertFollows(Limiters.builder().redisson(client));
            } finally {
                done.complete(null);
            }

            reads.get();
            eventually(() -> client.getTopic("theirs").publish("hello") >= 0 && heard.get() > 0);
        } finally {
            client.shutdown();
        }
    }

    @Test
    void roundsArePacedAndWhatTheyCannotMendIsReported() {
        RedissonClient client = Redisson.create(ClientConfigs.forUrl(address.url()));
        try (LogCapture log = new LogCapture()) {
            Masters masters = new Masters(client);
            masters.noteAnswer();
            AtomicLong micros = new AtomicLong();
            AtomicInteger rounds = new AtomicInteger();
            Reconnector reconnector = new Reconnector(
                    () -> {
                        rounds.incrementAndGet();
                        return masters.pools();
                    },
                    micros::get);
            while (micros.get() < (ReadOnlyRounds.ROUNDS_TO_REPORT - 1) * ReadOnlyRounds.PACE_MICROS) {
                reconnector.metReadOnly();
                micros.addAndGet(ReadOnlyRounds.PACE_MICROS / 10);
            }
            assertThat(rounds).hasValue(ReadOnlyRounds.ROUNDS_TO_REPORT - 1);
            assertThat(log.lines()).isEmpty();

            reconnector.metReadOnly();
            new Reconnector(List::of, micros::get).metReadOnly();
            assertThat(log.lines())
                    .satisfiesExactly(
                            line -> assertThat(line).startsWith("ERROR").contains("not a reader endpoint"),
                            line -> assertThat(line).startsWith("ERROR").contains("CLIENT KILL"));
        } finally {
            client.shutdown();
        }
    }
}
