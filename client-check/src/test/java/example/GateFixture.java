package example;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Cost;
import dev.headgate.Gate;
import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.Policy;
import dev.headgate.Retry;
import dev.headgate.internal.observe.Console;
import dev.headgate.testing.LogCapture;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A gate with one slot and an estimate of 100 tokens, in front of a loopback upstream. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class GateFixture {
    static final Retry QUICK = Retry.defaults().withAttempts(3).withBackoff(ofMillis(1));
    static final Policy LLM = Policy.named("llm")
            .limit("inflight", "1 concurrent")
            .limit("tokens", "100000 tokens/366d")
            .queue(9, ofSeconds(20))
            .retry(QUICK)
            .build();

    final LoopbackApi upstream = new LoopbackApi();
    final LogCapture log = new LogCapture();
    final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    Limiter limiter = Limiter.builder().policy(LLM).build();
    Gate gate = estimated("large");

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void closeAll() {
        upstream.close();
        threads.shutdownNow();
        limiter.close();
        log.close();
        assertThat(log.lines()).noneMatch(line -> line.startsWith("ERROR"));
    }

    final Gate estimated(String model) {
        return limiter.gate("llm", model).withCost(Cost.of("tokens", 100));
    }

    void useTheManualClock(Retry retry) {
        limiter.close();
        limiter = Limiter.builder().policy(LLM).timeSource(time).build();
        gate = estimated("large").withRetry(retry);
    }

    long slots() {
        return limiter.usage("llm", "large").get(0).used();
    }

    long tokens() {
        return tokens("large");
    }

    long tokens(String model) {
        return limiter.usage("llm", model).get(1).used();
    }

    int queued() {
        return Console.of(limiter).queued().getOrDefault("llm", 0);
    }

    List<String> warnings() {
        return log.lines().stream().filter(line -> line.startsWith("WARN")).toList();
    }

    /** Cancelling the result interrupts the work. */
    <T> CompletableFuture<T> inThread(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Future<?> running = threads.submit(() -> {
            try {
                result.complete(work.call());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        return onCancel(result, () -> running.cancel(true));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    static <T> CompletableFuture<T> onCancel(CompletableFuture<T> result, Runnable action) {
        result.whenComplete((value, failure) -> {
            if (result.isCancelled()) {
                action.run();
            }
        });
        return result;
    }

    static void soon(ThrowingRunnable assertion) {
        Awaitility.await().pollDelay(Duration.ZERO).pollInterval(ofMillis(5)).untilAsserted(assertion);
    }

    void slotIsFreed() {
        soon(() -> assertThat(slots()).isZero());
    }

    void upstreamIsDisconnected() {
        upstream.goOn.countDown();
        soon(() -> assertThat(upstream.disconnected).isTrue());
    }
}
