package dev.headgate.internal.gate;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import dev.headgate.Algorithm;
import dev.headgate.Gate;
import dev.headgate.GateBusyException;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.Retry;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two nodes that share a real Redis, and one upstream. */
@Tag("slow")
class SharedGateTest {
    private static final int CALLS = 500;
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private static RedisServer redis;

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    /**
     * Allows 200 calls a second and 16 at once. Its burst is a little over its concurrency, since a stall on the way can
     * bunch up all the calls that hold a slot.
     */
    private static final class Strict implements Upstream.Answer {
        private static final int RATE = 200;
        private static final int BURST = 20;
        private static final int CONCURRENCY = 16;

        private final CountDownLatch refusals;
        private double tokens = BURST;
        private long last = System.nanoTime();
        private int running;

        /** It answers no call until it has refused so many, which a slow machine might otherwise never make it do. */
        Strict(int refusalsFirst) {
            refusals = new CountDownLatch(refusalsFirst);
        }

        @Override
        public void write(HttpExchange exchange, int number) throws IOException, InterruptedException {
            if (!admit()) {
                refusals.countDown();
                exchange.getResponseHeaders().add("retry-after-ms", "50");
                exchange.sendResponseHeaders(429, -1);
                return;
            }
            refusals.await();
            Thread.sleep(20);
            leave();
            exchange.sendResponseHeaders(200, -1);
        }

        private synchronized boolean admit() {
            long now = System.nanoTime();
            tokens = Math.min(BURST, tokens + (now - last) / 1e9 * RATE);
            last = now;
            if (tokens < 1 || running == CONCURRENCY) {
                return false;
            }
            tokens--;
            running++;
            return true;
        }

        private synchronized void leave() {
            running--;
        }
    }

    private static Limiter node(Policy policy) {
        return Limiter.builder()
                .redisUrl(redis.url())
                .redisTimeout(ofSeconds(10))
                .nodes(2)
                .policy(policy)
                .build();
    }

    private static Policy policy(String name, int rate, int concurrency) {
        return Policy.named(name)
                .limit("pace", Limit.parse(rate + "/s").withAlgorithm(Algorithm.LEAKY_BUCKET))
                .limit("inflight", concurrency + " concurrent")
                .queue(64, ofSeconds(120))
                .retry(Retry.defaults()
                        .withAttempts(20)
                        .withBackoff(ofMillis(50))
                        .withMaxBackoff(ofSeconds(1)))
                .build();
    }

    /** Sends the calls, half of them async, and returns how many requests reached the upstream. */
    private static int sendAll(Policy policy, Strict strict) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(64);
        try (Upstream upstream = new Upstream();
                Limiter one = node(policy);
                Limiter other = node(policy)) {
            upstream.answer = strict;
            List<Callable<Gate.Response<Void>>> calls = IntStream.range(0, CALLS)
                    .<Callable<Gate.Response<Void>>>mapToObj(i -> () -> {
                        Gate gate = (i % 2 == 0 ? one : other).gate(policy.name(), "large");
                        return i % 4 < 2
                                ? gate.send(CLIENT, upstream.request(), BodyHandlers.discarding())
                                : gate.sendAsync(CLIENT, upstream.request(), BodyHandlers.discarding())
                                        .get();
                    })
                    .toList();
            for (Future<Gate.Response<Void>> call : threads.invokeAll(calls)) {
                assertThat(call.get().statusCode()).isEqualTo(200);
            }
            return upstream.requests.get();
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void setJustUnderTheUpstreamsLimitsItIsNeverRefused() throws Exception {
        assertThat(sendAll(policy("under", 190, 15), new Strict(0))).isEqualTo(CALLS);
    }

    @Test
    void setTooHighEveryCallStillSucceedsAndTheAttemptsStayBounded() throws Exception {
        assertThat(sendAll(policy("over", 1_000, 64), new Strict(10))).isBetween(CALLS + 10, 3 * CALLS);
    }

    @Test
    void aPauseOnOneNodeHoldsThatKeyOnTheOther() throws Exception {
        Policy policy = policy("paused", 1_000, 8);
        try (Limiter one = node(policy);
                Limiter other = node(policy)) {
            one.gate("paused", "large").call(attempt -> {
                attempt.pause(ofSeconds(60));
                return "done";
            });
            Gate impatient = other.gate("paused", "large").withMaxWait(Duration.ZERO);
            assertThatThrownBy(() -> impatient.call(attempt -> "sent"))
                    .isInstanceOfSatisfying(GateBusyException.class, busy -> {
                        assertThat(busy.paused()).isTrue();
                        assertThat(busy.retryAfter().orElseThrow()).isLessThanOrEqualTo(ofSeconds(60));
                    });
            assertThat(other.gate("paused", "small").<String, IOException>call(attempt -> "sent"))
                    .isEqualTo("sent");
        }
    }

    @Test
    void withoutRedisAPauseStillHoldsOnItsOwnNode() throws Exception {
        try (RedisServer own = RedisServer.start();
                Limiter node = Limiter.builder()
                        .redisUrl(own.url())
                        .policy(Policy.named("llm").limit("100/s").build())
                        .build()) {
            own.kill();
            Gate gate = node.gate("llm", "large");
            gate.call(attempt -> {
                attempt.pause(ofSeconds(60));
                return "done";
            });
            assertThatThrownBy(() -> gate.call(attempt -> "sent")).hasMessageContaining("paused");
        }
    }
}
