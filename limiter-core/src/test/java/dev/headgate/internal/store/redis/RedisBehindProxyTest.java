package dev.headgate.internal.store.redis;

import static dev.headgate.internal.store.Timeline.meter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.RemoteFailure.Kind;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.redisson.RedissonRunner;
import dev.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A sharded Redis behind one address. A Cluster of one node answers as its proxy does: CROSSSLOT, and never MOVED. */
@Tag("slow")
class RedisBehindProxyTest {
    private static final long MINUTE = 60_000_000;
    private static final Meter TEN = meter(Meter.Kind.SLIDING_LOG, 10, "1h").build();
    private static final RedisServer SHARDED = RedisServer.start("--cluster-enabled", "yes");
    private static final RedisServer PLAIN = RedisServer.start();

    /** Leads to the plain server until it is sharded. */
    private static final class ShardedLater extends ForwardingRunner {
        private final ScriptRunner after = RedissonRunner.forUrl(SHARDED.url());
        private volatile boolean sharded;
        private volatile boolean losesReplies;

        ShardedLater() {
            super(RedissonRunner.forUrl(PLAIN.url()));
            after.run("return ''", List.of("{a}"), new byte[0]).join();
        }

        @Override
        public CompletableFuture<byte[]> run(String script, List<String> keys, byte[] argument) {
            CompletableFuture<byte[]> reply =
                    sharded ? after.run(script, keys, argument) : super.run(script, keys, argument);
            return losesReplies
                    ? reply.thenCompose(lost -> CompletableFuture.failedFuture(new RemoteFailure(Kind.UNKNOWN, "lost")))
                    : reply;
        }

        @Override
        public void close() {
            super.close();
            after.close();
        }
    }

    @BeforeAll
    static void takeAllSlots() {
        SHARDED.cli(Stream.concat(
                        Stream.of("cluster", "addslots"),
                        IntStream.range(0, 16_384).mapToObj(Integer::toString))
                .toArray(String[]::new));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> SHARDED.cli("cluster", "info").contains("state:ok"));
    }

    @BeforeEach
    void empty() {
        SHARDED.cli("flushall");
    }

    @AfterAll
    static void stop() {
        SHARDED.close();
        PLAIN.close();
    }

    private static RedisRemote open(ScriptRunner runner) {
        RedisRemote remote = RedisRemote.open(runner, "headgate", MINUTE);
        assertThat(remote.awaitConnection(Duration.ofMinutes(1))).isNull();
        return remote;
    }

    private static long free(Remote remote, String key) {
        return remote.apply(List.of(Step.peek(TEN, key)), Remote.ONCE, MINUTE)
                .join()
                .readings()
                .get(0)
                .free();
    }

    /** The server is frozen meanwhile, so that the requests gather in batches. Every other one is over two slots. */
    private static void assertEachIsAppliedOnce(Remote remote) {
        SHARDED.freeze();
        List<CompletableFuture<Outcome>> sent = IntStream.range(0, 200)
                .mapToObj(i -> i % 2 == 0
                        ? List.of(Step.take(TEN, "user" + i, 1))
                        : List.of(Step.take(TEN, "user" + i, 1), Step.take(TEN, "team" + i % 40, 1)))
                .map(steps -> remote.apply(steps, Remote.ONCE, MINUTE))
                .toList();
        SHARDED.thaw();

        assertThat(sent).allMatch(answer -> answer.join().applied());
        assertThat(IntStream.range(0, 200)).allMatch(i -> free(remote, "user" + i) == 9);
        assertThat(IntStream.range(0, 20)).allMatch(i -> free(remote, "team" + (2 * i + 1)) == 5);
    }

    @Test
    void shardedAtStartUp() {
        try (RedisRemote remote = open(RedissonRunner.forUrl(SHARDED.url()))) {
            assertEachIsAppliedOnce(remote);
        }
    }

    @Test
    void shardedLater() {
        ShardedLater runner = new ShardedLater();
        try (RedisRemote remote = open(runner)) {
            runner.sharded = true;
            assertEachIsAppliedOnce(remote);
        }
    }

    @Test
    void whatMayHaveBeenAppliedWholeIsNotAppliedAgainBySlot() {
        List<Step> steps = List.of(Step.record(TEN, "a", 3), Step.record(TEN, "b", 3));
        ShardedLater runner = new ShardedLater();
        try (RedisRemote remote = open(runner)) {
            runner.losesReplies = true;
            assertThat(catchThrowable(remote.apply(steps, 42, MINUTE)::join)).hasRootCauseMessage("lost");
            runner.losesReplies = false;
            runner.sharded = true;

            assertThat(RemoteFailure.of(catchThrowable(remote.apply(steps, 42, MINUTE)::join))
                            .kind())
                    .isEqualTo(Kind.UNKNOWN);
            assertThat(List.of(free(remote, "a"), free(remote, "b"))).containsOnly(10L);
            assertThat(remote.apply(steps, 43, MINUTE).join().applied()).isTrue();
            assertThat(List.of(free(remote, "a"), free(remote, "b"))).containsOnly(7L);
        }
    }
}
