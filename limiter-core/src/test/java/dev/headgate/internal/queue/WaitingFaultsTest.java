package dev.headgate.internal.queue;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.ManualTimeSource;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.Retry;
import dev.headgate.internal.concurrent.Futures;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Every wait ends, whatever happens around it. These need the limiter's own threads, which a manual clock leaves out. */
class WaitingFaultsTest {
    private static final Call CALL = Call.to("api", "k");

    private static LimiterBuilder oneSlot(int queueSize) {
        return Limiter.builder()
                .policy(Policy.named("api")
                        .limit("1 concurrent")
                        .queue(queueSize, ofHours(1))
                        .build());
    }

    @Test
    void closingRefusesAllThatWaitEvenWhileEveryCallbackThreadIsStuck() {
        Limiter limiter = oneSlot(20).build();
        CountDownLatch never = new CountDownLatch(1);
        Thread closer = Thread.currentThread();
        List<CompletableFuture<Permit>> waiting = new ArrayList<>();
        try (Permit holder = limiter.tryAcquire(CALL)) {
            for (int i = 0; i < 20; i++) {
                waiting.add(limiter.acquireAsync(CALL));
            }
            for (CompletableFuture<Permit> stuck : waiting.subList(0, 8)) {
                Futures.onSuccess(stuck, refusal -> {
                    try {
                        if (!Thread.currentThread().equals(closer)) {
                            never.await();
                        }
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                });
            }
            limiter.close();
        }
        assertThat(waiting).allMatch(call -> call.isDone() && !call.join().granted());
    }

    @Test
    void aStoreThatThrowsRefusesTheHeadAndLeavesTheQueueWorking() {
        AtomicBoolean broken = new AtomicBoolean();
        try (Limiter limiter = oneSlot(20)
                .timeSource(() -> {
                    if (broken.get()) {
                        throw new IllegalStateException("no time");
                    }
                    return Instant.EPOCH;
                })
                .build()) {
            Permit holder = limiter.tryAcquire(CALL);
            CompletableFuture<Permit> first = limiter.acquireAsync(CALL);
            CompletableFuture<Permit> second = limiter.acquireAsync(CALL);

            broken.set(true);
            first.cancel(false);
            assertThat(second).succeedsWithin(ofSeconds(10)).matches(permit -> !permit.granted());

            broken.set(false);
            CompletableFuture<Permit> third = limiter.acquireAsync(CALL);
            holder.close();
            assertThat(third).succeedsWithin(ofSeconds(10)).matches(Permit::granted);
        }
    }

    @Test
    void aResultThatTheCallerCompletesGivesUpItsPlace() {
        for (LimiterBuilder builder : List.of(oneSlot(1), oneSlot(1).timeSource(new ManualTimeSource(Instant.EPOCH)))) {
            try (Limiter limiter = builder.build();
                    Permit holder = limiter.tryAcquire(CALL)) {
                limiter.acquireAsync(CALL).complete(Permit.unlimited());

                CompletableFuture<Permit> next = limiter.acquireAsync(CALL);
                assertThat(next).as("a call in the queue of one").isNotDone();
            }
        }
    }

    @Test
    void anAttemptThatIsUnderWayStillTimesOutAfterClosing() throws InterruptedException {
        CountDownLatch begun = new CountDownLatch(1);
        CompletableFuture<Object> call;
        try (Limiter limiter = oneSlot(1).build()) {
            call = limiter.gate(CALL)
                    .withRetry(Retry.none().withAttemptTimeout(ofMillis(500)))
                    .callAsync(attempt -> {
                        begun.countDown();
                        return new CompletableFuture<>();
                    });
            begun.await();
        }
        assertThat(call)
                .failsWithin(ofSeconds(10))
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(TimeoutException.class);
    }
}
