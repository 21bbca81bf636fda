package dev.headgate.internal.gate;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Gate;
import dev.headgate.GateBusyException;
import dev.headgate.Limiter;
import dev.headgate.LimiterListener;
import dev.headgate.ManualTimeSource;
import dev.headgate.Nodes;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.Retry;
import dev.headgate.Usage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GateTest {
    private static final Retry DEFAULTS = Retry.defaults();

    private final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    private final List<Long> attemptsAt = new CopyOnWriteArrayList<>();
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final List<String> loads = new CopyOnWriteArrayList<>();
    private final Limiter limiter = Limiter.builder()
            .timeSource(time)
            .policy(Policy.named("llm")
                    .limit("calls", "100/day")
                    .limit("tokens", "1000 tokens/day")
                    .limit("inflight", "1 concurrent")
                    .queue(2, ofSeconds(5))
                    .refundOn("500")
                    .build())
            .policy(Policy.named("slow").limit("1/s").queue(9, ofSeconds(5)).build())
            .policy(Policy.named("plain").limit("100/s").build())
            .policy(Policy.named("trial").limit("1/s").mode(Policy.Mode.SHADOW).build())
            .listener(new LimiterListener() {
                @Override
                public void onAttempt(AttemptReport attempt) {
                    loads.add(attempt.kind() + " " + attempt.inFlight() + " running, " + attempt.queued() + " queued");
                    events.add(attempt.policy() + " " + attempt.number() + " " + attempt.kind() + " waited "
                            + attempt.waited().toMillis() + " took "
                            + attempt.took().toMillis() + (attempt.willRetry() ? ", again" : ""));
                }

                @Override
                public void onPause(String policy, Duration length) {
                    events.add(policy + " paused " + length.toMillis());
                }
            })
            .build();
    private final Gate gate = limiter.gate("llm", "large");

    @AfterEach
    void close() {
        limiter.close();
    }

    /** Answers with each status in turn, and then with the last for ever. */
    private Function<Gate.Attempt, CompletableFuture<Integer>> answers(int... statuses) {
        return answers(Map.of(), statuses);
    }

    private Function<Gate.Attempt, CompletableFuture<Integer>> answers(
            Map<String, List<String>> headers, int... statuses) {
        return attempt -> {
            attemptsAt.add(time.millis());
            int status = statuses[Math.min(attempt.number(), statuses.length) - 1];
            attempt.answered(status, headers);
            return completedFuture(status);
        };
    }

    private static Map<String, List<String>> retryAfter(int seconds) {
        return Map.of("Retry-After", List.of("" + seconds));
    }

    private long used(String limit) {
        return limiter.usage("llm", "large").stream()
                .filter(usage -> usage.name().equals("llm." + limit))
                .findFirst()
                .orElseThrow()
                .used();
    }

    private static Throwable failure(CompletableFuture<?> call) {
        assertThat(call).isCompletedExceptionally();
        return call.handle((value, thrown) -> thrown).join();
    }

    private static GateBusyException busy(CompletableFuture<?> call) {
        assertThat(failure(call)).isInstanceOf(GateBusyException.class);
        return (GateBusyException) failure(call);
    }

    private List<String> events() {
        limiter.close();
        return events;
    }

    @Test
    void aTaskRunsOnItsCallersThreadAndSettlesWhatItUsed() throws Exception {
        Thread ranOn = gate.withCost(Cost.of("tokens", 900)).call(attempt -> {
            assertThat(used("inflight")).isOne();
            assertThat(attempt.permit().limits())
                    .extracting(Usage::name)
                    .containsExactly("llm.calls", "llm.tokens", "llm.inflight");
            attempt.permit().settle(Cost.of("tokens", 412));
            return Thread.currentThread();
        });
        assertThat(ranOn).isSameAs(Thread.currentThread());
        assertThat(used("tokens")).isEqualTo(412);
        assertThat(used("inflight")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"429, 4", "503, 4", "529, 4", "200, 1", "400, 1", "401, 1", "500, 1", "502, 1", "504, 1"})
    void onlyWhatTheUpstreamTurnedAwayIsRetried(int status, int attempts) {
        CompletableFuture<Integer> call = gate.callAsync(answers(status));
        time.advance(ofSeconds(60));
        assertThat(call).isCompletedWithValue(status);
        assertThat(attemptsAt).hasSize(attempts);
    }

    @Test
    void aFailedConnectIsRetriedAndABrokenConnectionIsNot() {
        IOException broken = new IOException("connection reset");
        CompletableFuture<Object> call = gate.callAsync(attempt ->
                failedFuture(attempt.number() < 3 ? new UncheckedIOException(new ConnectException()) : broken));
        time.advance(ofSeconds(60));
        assertThat(failure(call)).isSameAs(broken);
        assertThat(events())
                .containsExactly(
                        "llm 1 RETRYABLE_ERROR waited 0 took 0, again",
                        "llm 2 RETRYABLE_ERROR waited 0 took 0, again",
                        "llm 3 ERROR waited 0 took 0");
    }

    @Test
    void aRuleOverrulesEitherWay() {
        Gate contrary = gate.retryIf(failure -> !failure.retryable());
        CompletableFuture<Integer> call = contrary.callAsync(answers(400, 429, 200));
        time.advance(ofSeconds(60));
        assertThat(call).isCompletedWithValue(429);
    }

    @Test
    void aRuleThatThrowsEndsTheCallAndFreesItsSlot() {
        IllegalStateException bug = new IllegalStateException();
        Gate faulty = gate.retryIf(failure -> {
            throw bug;
        });
        assertThat(failure(faulty.callAsync(answers(503)))).isSameAs(bug);
        assertThat(used("inflight")).isZero();
    }

    @Test
    void theBackoffDoublesUpToItsCapWithJitter() {
        Retry retry = DEFAULTS.withAttempts(80).withBackoff(ofSeconds(1)).withMaxBackoff(ofSeconds(4));
        CompletableFuture<Integer> call = gate.withRetry(retry).callAsync(answers(503));
        time.advance(ofSeconds(400));
        List<Long> gaps = IntStream.range(1, 80)
                .mapToObj(i -> attemptsAt.get(i) - attemptsAt.get(i - 1))
                .toList();
        assertThat(call).isCompletedWithValue(503);
        assertThat(gaps.get(0)).isBetween(500L, 1000L);
        assertThat(gaps.get(1)).isBetween(1000L, 2000L);
        assertThat(gaps.subList(2, 79))
                .allMatch(gap -> gap >= 2000 && gap <= 4000)
                .anyMatch(gap -> gap < 3000)
                .anyMatch(gap -> gap > 3000);
    }

    @Test
    void eachAttemptGoesBackThroughTheLimiter() {
        CompletableFuture<Integer> call = limiter.gate("slow", "k").callAsync(answers(503, 503, 200));
        time.advance(ofSeconds(9));
        assertThat(call).isCompletedWithValue(200);
        assertThat(attemptsAt).containsExactly(0L, 1000L, 2000L);
    }

    @Test
    void aBackoffHoldsNoSlotAndARejectedAttemptCostsOnlyItsRequest() {
        CompletableFuture<Integer> call = gate.withCost(Cost.of("tokens", 900)).callAsync(answers(429, 200));
        assertThat(call).isNotDone();
        assertThat(List.of(used("inflight"), used("tokens"), used("calls"))).containsExactly(0L, 0L, 1L);
        time.advance(ofMillis(200));
        assertThat(List.of(used("inflight"), used("tokens"), used("calls"))).containsExactly(0L, 900L, 2L);
    }

    @Test
    void thePolicysRefundsApplyToTheUpstreamsStatus() {
        assertThat(gate.withCost(Cost.of("tokens", 900)).callAsync(answers(500)))
                .isCompletedWithValue(500);
        assertThat(List.of(used("tokens"), used("calls"))).containsExactly(0L, 0L);
    }

    @Test
    void aFullQueueAndALongWaitAreBusyAndOtherKeysAreNot() {
        CompletableFuture<Object> running = gate.callAsync(attempt -> new CompletableFuture<>());
        CompletableFuture<Integer> second = gate.callAsync(answers(200));
        CompletableFuture<Integer> third = gate.withMaxWait(ofSeconds(9)).callAsync(answers(200));
        assertThat(busy(gate.callAsync(answers(200))))
                .hasMessageContaining("llm.inflight")
                .hasMessageNotContaining("large");
        assertThat(limiter.gate("llm", "small").callAsync(answers(200))).isCompleted();
        time.advance(ofSeconds(6));
        assertThat(busy(second).paused()).isFalse();
        running.cancel(true);
        assertThat(third).isCompletedWithValue(200);
        assertThat(events())
                .containsExactlyInAnyOrder(
                        "llm 1 BUSY waited 0 took 0",
                        "llm 1 SUCCESS waited 0 took 0",
                        "llm 1 BUSY waited 5000 took 0",
                        "llm 1 CANCELLED waited 0 took 6000",
                        "llm 1 SUCCESS waited 6000 took 0");
    }

    @Test
    void busyFromAnInnerGateIsNeverRetried() {
        Gate tooDear = limiter.gate("llm", "small").withCost(Cost.of("tokens", 1001));
        CompletableFuture<Integer> call =
                gate.retryIf(failure -> true).callAsync(attempt -> tooDear.callAsync(answers(200)));
        assertThat(busy(call).retryAfter()).isEmpty();
    }

    @Test
    void aTimeoutFreesTheSlotCancelsTheTaskAndIsRetriedOnlyByARule() {
        List<CompletableFuture<Object>> tasks = List.of(new CompletableFuture<>(), new CompletableFuture<>());
        Gate timed = gate.withRetry(DEFAULTS.withAttemptTimeout(ofSeconds(2)));
        CompletableFuture<Object> call = timed.callAsync(attempt -> tasks.get(0));
        time.advance(ofSeconds(2));
        assertThat(failure(call)).isInstanceOf(TimeoutException.class);
        assertThat(used("inflight")).isZero();

        call = timed.retryIf(failure -> true)
                .callAsync(attempt -> attempt.number() == 1 ? tasks.get(1) : completedFuture("late"));
        time.advance(ofSeconds(3));
        assertThat(call).isCompletedWithValue("late");
        assertThat(tasks).allMatch(CompletableFuture::isCancelled);
        assertThat(events()).contains("llm 1 TIMEOUT waited 0 took 2000");
    }

    @Test
    void aTimeoutFreesTheSlotOfABlockingTaskThatIgnoresItsInterrupt() {
        AtomicBoolean closed = new AtomicBoolean();
        Gate timed = gate.withRetry(DEFAULTS.withAttemptTimeout(ofSeconds(2)));
        assertThatThrownBy(() -> timed.call(attempt -> {
                    time.advance(ofSeconds(2));
                    assertThat(Thread.currentThread().isInterrupted()).isTrue();
                    assertThat(limiter.gate("llm", "large").callAsync(answers(200)))
                            .isCompleted();
                    return (AutoCloseable) () -> closed.set(true);
                }))
                .isInstanceOf(TimeoutException.class);
        assertThat(closed).isTrue();
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void theDeadlineCoversWaitsBackoffsAndAttempts() {
        Gate hurried = gate.withRetry(DEFAULTS.withBackoff(ofSeconds(7)).withDeadline(ofSeconds(3)));
        assertThat(hurried.callAsync(answers(503, 200))).isCompletedWithValue(503);

        CompletableFuture<Object> first = gate.callAsync(attempt -> new CompletableFuture<>());
        CompletableFuture<Integer> neverLetIn = hurried.callAsync(answers(200));
        time.advance(ofSeconds(2));
        CompletableFuture<Object> neverAnswered = hurried.callAsync(attempt -> new CompletableFuture<>());
        time.advance(ofMillis(1001));
        busy(neverLetIn);
        first.cancel(true);
        time.advance(ofMillis(1998));
        assertThat(neverAnswered).isNotDone();
        time.advance(ofMillis(1));
        assertThat(failure(neverAnswered)).isInstanceOf(TimeoutException.class);
    }

    @Test
    void settlingRequestsDoesNotPauseTheKey() {
        CompletableFuture<Integer> batch = gate.withCost(Cost.of("requests", 50))
                .callAsync(attempt -> {
                    attempt.permit().settle(Cost.of("requests", 40));
                    return completedFuture(200);
                });

        assertThat(batch).isCompletedWithValue(200);
        assertThat(used("calls")).isEqualTo(40);
        assertThat(gate.withMaxWait(Duration.ZERO).callAsync(answers(200))).isCompletedWithValue(200);
    }

    @Test
    void aShortPauseHoldsEveryCallForItsKeyAlone() {
        CompletableFuture<Integer> told = gate.callAsync(answers(retryAfter(3), 429, 200));
        CompletableFuture<Integer> next = gate.callAsync(answers(200));
        assertThat(limiter.gate("llm", "small").callAsync(answers(200))).isCompleted();
        time.advance(ofSeconds(4));
        assertThat(List.of(told, next)).allSatisfy(call -> assertThat(call).isCompletedWithValue(200));
        assertThat(attemptsAt).hasSize(4).startsWith(0L, 0L, 3000L);
        assertThat(attemptsAt.get(3)).isBetween(3100L, 3200L);
        assertThat(events()).startsWith("llm paused 3000", "llm 1 THROTTLED waited 0 took 0, again");
    }

    @Test
    void aLongPauseIsCappedAndBusyAtOnce() {
        GateBusyException told = busy(gate.callAsync(answers(retryAfter(86_400), 429)));
        time.advance(ofSeconds(20));
        GateBusyException later = busy(gate.callAsync(answers(200)));
        assertThat(List.of(told, later)).allMatch(GateBusyException::paused);
        assertThat(told.retryAfter()).contains(ofSeconds(60));
        assertThat(later.retryAfter()).contains(ofSeconds(40));
        time.advance(ofSeconds(40));
        assertThat(gate.callAsync(answers(200))).isCompleted();
    }

    @Test
    void aPauseIsNeverShortenedAndHoldsThoseWhoAlreadyWait() {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        List<Gate.Attempt> running = new ArrayList<>();
        CompletableFuture<Integer> first = gate.callAsync(attempt -> {
            running.add(attempt);
            return answer;
        });
        CompletableFuture<Integer> waiting = gate.callAsync(answers(200));
        running.get(0).pause(ofSeconds(4));
        running.get(0).pause(ofSeconds(1));
        answer.complete(200);
        time.advance(ofSeconds(5));
        assertThat(List.of(first, waiting)).allSatisfy(call -> assertThat(call).isCompletedWithValue(200));
        assertThat(attemptsAt).containsExactly(4000L);
    }

    @Test
    void withNoQueueTheCallThatWasToldStillSitsOutAShortPause() {
        Gate plain = limiter.gate("plain", "k");
        CompletableFuture<Integer> told = plain.callAsync(answers(retryAfter(1), 429, 200));
        assertThat(busy(plain.callAsync(answers(200))).paused()).isTrue();
        time.advance(ofSeconds(2));
        assertThat(told).isCompletedWithValue(200);
    }

    @Test
    void onlyTheFirstPolicysKeyIsPausedAndAShadowPolicysIsNot() {
        busy(limiter.gate(Call.to("llm", "large").and("plain", "team")).callAsync(answers(retryAfter(30), 429)));
        assertThat(limiter.gate("plain", "team").callAsync(answers(200))).isCompleted();
        assertThat(busy(gate.callAsync(answers(200))).paused()).isTrue();

        Gate trial = limiter.gate("trial", "k").withRetry(Retry.none());
        assertThat(trial.callAsync(answers(retryAfter(30), 429))).isCompletedWithValue(429);
        assertThat(trial.callAsync(answers(200))).isCompletedWithValue(200);
    }

    @Test
    void aPermitThatIsKeptOpenKeepsItsSlotUnlessTheTaskThrows() throws Exception {
        try (Permit stream = gate.call(Gate.Attempt::keepOpen)) {
            assertThat(used("inflight")).isOne();
        }
        assertThatThrownBy(() -> gate.call(attempt -> {
                    attempt.keepOpen();
                    throw new IOException("no stream");
                }))
                .isInstanceOf(IOException.class);
        assertThat(used("inflight")).isZero();
    }

    @Test
    void aCancelledCallMakesNoFurtherAttempt() {
        gate.callAsync(answers(503)).cancel(true);
        CompletableFuture<Object> running = gate.callAsync(attempt -> new CompletableFuture<>());
        gate.callAsync(answers(200)).cancel(true);
        running.cancel(true);
        time.advance(ofSeconds(60));
        assertThat(attemptsAt).hasSize(1);
        assertThat(List.of(used("inflight"), used("calls"))).containsExactly(0L, 2L);
    }

    @Test
    void anInterruptEndsABackoff() throws Exception {
        CountDownLatch tried = new CountDownLatch(1);
        FutureTask<Object> call = new FutureTask<>(() -> gate.call(attempt -> {
            tried.countDown();
            throw new ConnectException();
        }));
        Thread caller = new Thread(call);
        caller.start();
        tried.await();
        caller.interrupt();
        assertThatThrownBy(call::get).hasCauseInstanceOf(InterruptedException.class);
        time.advance(ofSeconds(60));
        assertThat(List.of(used("inflight"), used("calls"))).containsExactly(0L, 1L);
    }

    @Test
    void closingTheLimiterEndsABackoff() {
        ConnectException refused = new ConnectException();
        CompletableFuture<Object> call = gate.callAsync(attempt -> failedFuture(refused));
        limiter.close();
        assertThat(busy(call)).hasMessageContaining("closed").cause().isSameAs(refused);
        assertThatThrownBy(() -> gate.call(attempt -> 1)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void listenersSeeHowManyCallsAreRunningAndQueued() {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        List<CompletableFuture<Integer>> calls = IntStream.range(0, 4)
                .mapToObj(i -> gate.callAsync(attempt -> answer))
                .toList();
        answer.complete(200);
        assertThat(calls).allMatch(CompletableFuture::isDone);
        Nodes.soon(() -> assertThat(loads)
                .containsExactly(
                        "BUSY 1 running, 2 queued",
                        "SUCCESS 0 running, 2 queued",
                        "SUCCESS 0 running, 1 queued",
                        "SUCCESS 0 running, 0 queued"));
    }

    @Test
    void misuseIsRefusedAtOnce() {
        assertThatThrownBy(() -> limiter.gate("lmm", "k")).hasMessageContaining("unknown policy");
        assertThatThrownBy(() -> gate.withMaxWait(ofSeconds(-1))).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> gate.withCost(Cost.of("tokns", 1)).call(attempt -> 1))
                .hasMessageContaining("did you mean");
    }
}
