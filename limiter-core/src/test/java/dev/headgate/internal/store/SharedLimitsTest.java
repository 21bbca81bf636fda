package dev.headgate.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tier and the outage guard as applications meet them: through the limiter, on a real Redis. */
@Tag("slow")
class SharedLimitsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final RedisServer redis = RedisServer.start();
    private final List<AutoCloseable> nodes = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void stop() throws Exception {
        try (redis) {
            for (AutoCloseable node : nodes) {
                node.close();
            }
        }
    }

    @Test
    void aHotKeyCostsLessThanOneScriptCallInAThousandAndIsChargedExactly() throws IOException {
        Path rules = rules("5s", "api: { limit: 100000000/300day }");
        Limiter limiter = limiter(rules);
        long before = redis.scriptCalls();
        assertThat(race(limiter, 16, 25_000)).isEqualTo(400_000);
        assertThat(redis.scriptCalls() - before).isBetween(1L, 399L);
        limiter.close();
        assertThat(limiter(rules).tryAcquire("api", "k").remaining()).isEqualTo(100_000_000 - 400_001);
    }

    @Test
    void aFloodCostsFewerThanTwentyScriptCallsASecond() throws IOException {
        Limiter limiter = limiter(rules("5s", "api: { limit: 5/300day }"));
        assertThat(race(limiter, 1, 6)).isEqualTo(5);
        long before = redis.scriptCalls();
        long start = System.nanoTime();
        while (System.nanoTime() - start < 2_200_000_000L) {
            assertThat(race(limiter, 16, 5000)).isZero();
        }
        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        assertThat(redis.scriptCalls() - before).isBetween(1L, 20 * seconds - 1);
    }

    @Test
    void threeJvmsAdmitAtMostTheLimitAndAllOfItOnceLeasesHaveGoneBack() throws IOException {
        Path rules = rules("10s", "api: { limit: 1000/300day }");
        List<ChildJvm> racers = List.of(child(rules), child(rules), child(rules));
        for (ChildJvm racer : racers) {
            assertThat(racer.answer()).isEqualTo("ready");
        }
        for (ChildJvm racer : racers) {
            racer.tell("100");
        }
        AtomicLong granted = new AtomicLong();
        for (ChildJvm racer : racers) {
            granted.addAndGet(Long.parseLong(racer.answer()));
        }
        assertThat(granted.get()).isLessThanOrEqualTo(1000);
        await().atMost(PATIENCE).until(() -> {
            racers.get(0).tell("100");
            return granted.addAndGet(Long.parseLong(racers.get(0).answer())) >= 1000;
        });
        for (ChildJvm racer : racers) {
            racer.tell("10");
            granted.addAndGet(Long.parseLong(racer.answer()));
        }
        assertThat(granted).hasValue(1000);
    }

    @Test
    void aKilledNodeStrandsNoMoreThanItsLeases() throws IOException {
        Path rules = rules("10s", "api: { limit: 16000/300day }");
        ChildJvm doomed = child(rules);
        assertThat(doomed.answer()).isEqualTo("ready");
        doomed.tell("250");
        assertThat(doomed.answer()).isEqualTo("1000");
        doomed.close();
        assertThat(race(limiter(rules), 4, 4000)).isBetween(15_000L - 2 * 16_000 / 16, 15_000L);
    }

    @Test
    void aFrozenRedisIsDecidedByEachPolicyAndWrittenBack() throws IOException {
        String policies = """
                local: { limit: 10/300day },
                allow: { limit: 20/300day, on-outage: allow },
                deny: { limit: 1000/300day, on-outage: deny }""".replace('\n', ' ');
        Limiter limiter = limiter(rules("500ms", policies));
        Limiter witness = limiter(rules("5s", policies));
        await().atMost(PATIENCE).until(() -> limiter.tryAcquire("deny", "k").granted());
        assertThat(witness.tryAcquire("local", "k", Cost.of("requests", 3)).granted())
                .isTrue();
        assertThat(limiter.tryAcquire("local", "k").remaining()).isEqualTo(6);
        try (LogCapture log = new LogCapture()) {
            redis.freeze();
            try {
                assertThat(permits(limiter, "deny", 5)).allMatch(permit -> permit.degraded() && !permit.granted());
                assertThat(permits(limiter, "local", 5))
                        .allMatch(Permit::degraded)
                        .filteredOn(Permit::granted)
                        .hasSize(2);
                assertThat(permits(limiter, "allow", 7)).allMatch(permit -> permit.degraded() && permit.granted());
            } finally {
                redis.thaw();
            }
            await().atMost(PATIENCE).until(() -> limiter.tryAcquire("deny", "k").granted());
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("Redis outage"))
                    .hasSize(2);
        }
        limiter.close();
        assertThat(witness.tryAcquire("local", "k").remaining()).isEqualTo(10 - 4 - 2 - 1);
        assertThat(witness.tryAcquire("allow", "k").remaining()).isEqualTo(20 - 7 - 1);
    }

    @Test
    void aLimiterStartsWithRedisDownAndJoinsLater() throws IOException {
        redis.kill();
        Limiter limiter = limiter(rules("1s", "api: { limit: 30/300day, outage-allowance: 100% }"));
        assertThat(permits(limiter, "api", 4)).allMatch(permit -> permit.degraded() && permit.granted());
        redis.restart();
        await().atMost(PATIENCE).until(() -> !limiter.tryAcquire("api", "other").degraded());
        assertThat(limiter.tryAcquire("api", "k").remaining()).isEqualTo(25);
    }

    private Path rules(String timeout, String policies) throws IOException {
        return Files.writeString(
                Files.createTempFile(folder, "headgate", ".yaml"),
                "redis: { url: '%s', timeout: %s, nodes: 3 }\npolicies: { %s }"
                        .formatted(redis.url(), timeout, policies));
    }

    private Limiter limiter(Path rules) {
        Limiter limiter = Limiter.builder().config(rules).build();
        nodes.add(limiter);
        return limiter;
    }

    private ChildJvm child(Path rules) throws IOException {
        ChildJvm child = new ChildJvm("128m", Racer.class, rules.toString());
        nodes.add(child);
        return child;
    }

    private static List<Permit> permits(Limiter limiter, String policy, int calls) {
        return IntStream.range(0, calls)
                .mapToObj(i -> limiter.tryAcquire(policy, "k"))
                .toList();
    }

    /** How many calls are granted on Redis's word. */
    private static long race(Limiter limiter, int threads, int callsEach) {
        Supplier<Long> caller = () -> IntStream.range(0, callsEach)
                .mapToObj(i -> limiter.tryAcquire("api", "k"))
                .filter(permit -> permit.granted() && !permit.degraded())
                .count();
        List<CompletableFuture<Long>> callers = IntStream.range(0, threads)
                .mapToObj(i -> CompletableFuture.supplyAsync(caller, task -> new Thread(task).start()))
                .toList();
        return callers.stream().mapToLong(CompletableFuture::join).sum();
    }

    /** For each number that it is told, makes that many calls from each of four threads. */
    static final class Racer {
        public static void main(String[] arguments) throws IOException {
            try (Limiter limiter =
                    Limiter.builder().config(Path.of(arguments[0])).build()) {
                await().atMost(PATIENCE)
                        .until(() -> !limiter.tryAcquire("api", "warm-up").degraded());
                System.out.println("= ready");
                BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
                for (String line = input.readLine(); line != null; line = input.readLine()) {
                    System.out.println("= " + race(limiter, 4, Integer.parseInt(line)));
                }
            }
        }

        private Racer() {}
    }
}
