package dev.headgate.internal.queue;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Algorithm;
import dev.headgate.Call;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Waiting on two nodes. Redis keeps real time, so these assert only what no slowness of the machine can break. */
class WaitingOnRedisTest {
    private static RedisServer redis;
    private static final List<Limiter> NODES = new ArrayList<>();

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        for (int i = 0; i < 2; i++) {
            NODES.add(Limiter.builder()
                    .redisUrl(redis.url())
                    .redisTimeout(ofSeconds(20))
                    .policy(queued("pace", Limit.parse("100/s").withAlgorithm(Algorithm.LEAKY_BUCKET)))
                    .policy(queued("slots", Limit.concurrent(2)))
                    .policy(queued("slow", Limit.parse("1/min")))
                    .build());
        }
    }

    private static Policy queued(String name, Limit limit) {
        return Policy.named(name).limit(limit).queue(1_000, ofSeconds(50_000)).build();
    }

    @AfterAll
    static void stop() {
        NODES.forEach(Limiter::close);
        redis.close();
    }

    private static List<CompletableFuture<Permit>> calls(int count, String policy, String key) {
        return IntStream.range(0, count)
                .mapToObj(i -> NODES.get(i % 2).acquireAsync(Call.to(policy, key)))
                .toList();
    }

    @Test
    void aLeakyBucketLetsNoCallOutBeforeItsTurnOverBothNodes() {
        long start = System.nanoTime();
        List<CompletableFuture<Long>> times = calls(60, "pace", "k").stream()
                .map(call -> call.thenApply(permit -> permit.granted() ? System.nanoTime() - start : -1))
                .toList();
        List<Long> sorted = times.stream().map(CompletableFuture::join).sorted().toList();
        for (int i = 0; i < sorted.size(); i++) {
            assertThat(sorted.get(i)).as("call %d", i).isGreaterThanOrEqualTo(i * 10_000_000L);
        }
    }

    @Test
    void waitersShareSlotsOverBothNodes() {
        AtomicInteger inside = new AtomicInteger();
        List<CompletableFuture<Integer>> seen = calls(60, "slots", "k").stream()
                .map(call -> call.thenApply(permit -> {
                    try (permit) {
                        int together = permit.granted() ? inside.incrementAndGet() : -1;
                        redis.cli("PING");
                        inside.decrementAndGet();
                        return together;
                    }
                }))
                .toList();
        assertThat(seen.stream().map(CompletableFuture::join)).allMatch(together -> together == 1 || together == 2);
    }

    @Test
    void onlyTheHeadOfAQueuePollsAndItSeesAResetOnAnotherNode() {
        Limiter node = NODES.get(0);
        assertThat(node.tryAcquire("slow", "k").granted()).isTrue();
        long start = System.nanoTime();
        long before = redis.scriptCalls();
        List<CompletableFuture<Permit>> waiting = IntStream.range(0, 500)
                .mapToObj(i -> node.acquireAsync(Call.to("slow", "k")))
                .toList();
        node.usage("slow", "k");

        NODES.get(1).reset("slow", "k");
        assertThat(waiting.get(0).join().granted()).isTrue();

        long seconds = (System.nanoTime() - start) / 1_000_000_000 + 1;
        assertThat(redis.scriptCalls() - before).isLessThan(30 + 20 * seconds);
        assertThat(waiting.subList(1, 500)).noneMatch(CompletableFuture::isDone);
        waiting.forEach(call -> call.cancel(false));
    }
}
