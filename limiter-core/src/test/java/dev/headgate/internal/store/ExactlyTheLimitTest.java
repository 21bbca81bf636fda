package dev.headgate.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Algorithm;
import dev.headgate.Call;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.ManualTimeSource;
import dev.headgate.Policy;
import dev.headgate.testing.RedisServer;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** 64 threads race for 500 permits of each algorithm, together with a wider limit that a refusal must not charge. */
@Tag("slow")
class ExactlyTheLimitTest {
    private static final int THREADS = 64;
    private static final int AMOUNT = 500;
    private static final List<Algorithm> ALGORITHMS = List.of(Algorithm.values());

    private static LimiterBuilder limiter() {
        LimiterBuilder builder = Limiter.builder().redisTimeout(Duration.ofMinutes(1));
        for (Algorithm algorithm : ALGORITHMS) {
            Limit limit = Limit.of(AMOUNT, Duration.ofDays(366))
                    .withAlgorithm(algorithm)
                    .withExact(true);
            builder.policy(Policy.named(algorithm.name())
                    .limit(algorithm == Algorithm.LEAKY_BUCKET ? limit.withBurst(AMOUNT) : limit)
                    .build());
        }
        Limit wider = Limit.of(AMOUNT + 10, Duration.ofDays(366)).withAlgorithm(Algorithm.SLIDING_LOG);
        return builder.policy(Policy.named("wider").limit(wider.withExact(true)).build());
    }

    private static int race(Limiter limiter, String policy) throws Exception {
        CyclicBarrier start = new CyclicBarrier(THREADS);
        List<Call> orders = List.of(
                Call.to(policy, "a").and("wider", policy),
                Call.to("wider", policy).and(policy, "a"));
        Callable<Integer> caller = () -> {
            start.await();
            int granted = 0;
            for (int i = 0; i < 20; i++) {
                granted += limiter.tryAcquire(
                                        orders.get(ThreadLocalRandom.current().nextInt(2)))
                                .granted()
                        ? 1
                        : 0;
            }
            return granted;
        };
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            int granted = 0;
            for (Future<Integer> share : threads.invokeAll(Collections.nCopies(THREADS, caller))) {
                granted += share.get();
            }
            return granted;
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void inOneJvm() throws Exception {
        try (Limiter limiter =
                limiter().timeSource(new ManualTimeSource(Instant.EPOCH)).build()) {
            for (Algorithm algorithm : ALGORITHMS) {
                assertThat(race(limiter, algorithm.name())).as(algorithm.name()).isEqualTo(AMOUNT);
                assertThat(limiter.tryAcquire("wider", algorithm.name()).remaining())
                        .isEqualTo(9);
            }
        }
    }

    @Test
    void inTwoJvmsThatShareRedis() throws Exception {
        try (RedisServer redis = RedisServer.start();
                ChildJvm other = new ChildJvm("128m", Node.class, redis.url());
                Limiter limiter = limiter().redisUrl(redis.url()).build()) {
            assertThat(other.answer()).isEqualTo("ready");
            for (Algorithm algorithm : ALGORITHMS) {
                other.tell(algorithm.name());
                int granted = race(limiter, algorithm.name()) + Integer.parseInt(other.answer());
                assertThat(granted).as(algorithm.name()).isEqualTo(AMOUNT);
                assertThat(limiter.tryAcquire("wider", algorithm.name()).remaining())
                        .isEqualTo(9);
            }
        }
    }

    static final class Node {
        private Node() {}

        public static void main(String[] arguments) throws Exception {
            try (Limiter limiter = limiter().redisUrl(arguments[0]).build()) {
                while (limiter.tryAcquire("wider", "is Redis there").degraded()) {
                    Thread.sleep(50);
                }
                System.out.println("= ready");
                BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
                for (String policy = input.readLine(); policy != null; policy = input.readLine()) {
                    System.out.println("= " + race(limiter, policy));
                }
            }
        }
    }
}
