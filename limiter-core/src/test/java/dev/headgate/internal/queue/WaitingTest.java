package dev.headgate.internal.queue;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Alert;
import dev.headgate.Algorithm;
import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.LimiterListener;
import dev.headgate.ManualTimeSource;
import dev.headgate.Permit;
import dev.headgate.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting for counters in this JVM. Each test reads as a log of who was answered what, at which millisecond. */
class WaitingTest {
    private final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    private final LimiterBuilder builder = Limiter.builder().timeSource(time);
    private final List<String> log = new ArrayList<>();
    private Limiter limiter;

    @AfterEach
    void close() {
        limiter.close();
    }

    private void start(String limit, UnaryOperator<Policy.Builder> more) {
        limiter = builder.policy(more.apply(Policy.named("api").limit(limit)).build())
                .build();
    }

    private void start(String limit) {
        start(limit, policy -> policy.queue(100, ofSeconds(10)));
    }

    private CompletableFuture<Permit> logged(String name, CompletableFuture<Permit> result) {
        result.whenComplete((permit, cancelled) -> log.add(
                        name + (permit == null ? " cancelled " : permit.granted() ? " " : " refused ") + time.millis()))
                .isDone();
        return result;
    }

    private CompletableFuture<Permit> call(String name) {
        return call(name, 1);
    }

    private CompletableFuture<Permit> call(String name, long cost) {
        return logged(name, limiter.acquireAsync(Call.to("api", "k").withCost(Cost.of("requests", cost))));
    }

    private void calls(String... names) {
        for (String name : names) {
            call(name).isDone();
        }
    }

    private long used() {
        return limiter.usage("api", "k").get(0).used();
    }

    @ParameterizedTest
    @CsvSource({
        "TOKEN_BUCKET,   'a 0,b 0,c 500,d 1000,e 1500'",
        "LEAKY_BUCKET,   'a 0,b 500,c 1000,d 1500,e 2000'",
        "FIXED_WINDOW,   'a 0,b 0,c 1000,d 1000,e 2000'",
        "SLIDING_LOG,    'a 0,b 0,c 1000,d 1000,e 2000'",
        "SLIDING_WINDOW, 'a 0,b 0,c 1500,d 2000,e 3000'"
    })
    void callsAreServedInOrderAsSoonAsTheLimitAllows(Algorithm algorithm, String expected) {
        Limit limit = Limit.parse("2/s").withAlgorithm(algorithm);
        limiter = builder.policy(Policy.named("api")
                        .limit(limit)
                        .queue(100, ofSeconds(10))
                        .build())
                .build();
        calls("a", "b", "c", "d", "e");
        time.advance(ofSeconds(10));
        assertThat(log).containsExactly(expected.split(","));
    }

    @Test
    void aFastLeakyBucketSpacesCallsEvenly() {
        start("50/s burst 1");
        calls("a", "b", "c", "d");
        time.advance(ofSeconds(1));
        assertThat(log).containsExactly("a 0", "b 20", "c 40", "d 60");
    }

    @Test
    void aLargeCostIsNotStarvedBySmallOnes() {
        start("10/s");
        call("all", 10).isDone();
        call("large", 8).isDone();
        time.advance(ofMillis(300));
        calls("small");
        assertThat(limiter.tryAcquire("api", "k").granted()).isFalse();
        time.advance(ofSeconds(1));
        assertThat(log).containsExactly("all 0", "large 800", "small 900");
    }

    @Test
    void aBusyKeyDoesNotHoldUpAnother() {
        start("1/s");
        calls("a", "b", "c");
        assertThat(limiter.acquireAsync(Call.to("api", "other"))).isCompletedWithValueMatching(Permit::granted);
    }

    @Test
    void aWaitThatCannotEndInTimeIsRefusedAtOnce() {
        start("1/s", policy -> policy.queue(100, ofSeconds(2)));
        calls("a", "b", "c");
        Permit late = call("d").join();
        time.advance(ofSeconds(5));
        assertThat(log).containsExactly("a 0", "d refused 0", "b 1000", "c 2000");
        assertThat(late.retryAfter()).contains(ofSeconds(3));
    }

    @Test
    void aCostAboveTheCapacityIsRefusedAtOnceWithNoTimeToRetry() {
        start("2/s");
        calls("a", "b", "c");
        assertThat(call("huge", 3))
                .isCompletedWithValueMatching(
                        p -> !p.granted() && p.retryAfter().isEmpty());
    }

    @Test
    void aFullQueueRefuses() {
        start("1/s", policy -> policy.queue(2, ofSeconds(10)));
        calls("a", "b", "c", "d");
        time.advance(ofSeconds(1));
        calls("e");
        time.advance(ofSeconds(5));
        assertThat(log).containsExactly("a 0", "d refused 0", "b 1000", "c 2000", "e 3000");
    }

    @Test
    void theBoundOverAllKeysRefuses() {
        builder.maxWaiting(2);
        start("1/s");
        for (String key : List.of("x", "x", "y", "y", "z", "z")) {
            logged(key, limiter.acquireAsync(Call.to("api", key))).isDone();
        }
        assertThat(log).containsExactly("x 0", "y 0", "z 0", "z refused 0");
    }

    @ParameterizedTest
    @CsvSource({"1/s, 1000", "10/s burst 1, 100"})
    void aCancelledWaiterIsChargedNothingAndTheNextTakesItsTurn(String limit, long turn) {
        start(limit);
        calls("a");
        CompletableFuture<Permit> cancelled = call("b");
        calls("c");
        cancelled.cancel(false);
        time.advance(ofSeconds(5));
        assertThat(log).containsExactly("a 0", "b cancelled 0", "c " + turn);
    }

    @Test
    void aSlotGoesToTheNextWaiterAsItIsFreed() {
        start("1 concurrent");
        Permit first = call("a").join();
        CompletableFuture<Permit> second = call("b");
        calls("c");
        time.advance(ofMillis(70));
        first.close();
        time.advance(ofMillis(30));
        second.join().close();
        assertThat(log).containsExactly("a 0", "b 70", "c 100");
    }

    @Test
    void aWaiterThatTimesOutHoldsNothing() {
        start("1 concurrent");
        Permit first = call("a").join();
        calls("b");
        time.advance(ofSeconds(11));
        first.close();
        assertThat(log).containsExactly("a 0", "b refused 10000");
        assertThat(used()).isZero();
    }

    @Test
    void aWaiterForASlotSpendsNoneOfItsOtherLimits() {
        limiter = builder.policy(Policy.named("api")
                        .limit("daily", "10/day")
                        .limit("slots", "1 concurrent")
                        .queue(10, ofSeconds(3))
                        .build())
                .build();
        try (Permit first = call("a").join()) {
            calls("b");
            time.advance(ofSeconds(5));
        }
        assertThat(log).containsExactly("a 0", "b refused 3000");
        assertThat(used()).isEqualTo(1);
    }

    @Test
    void aRefundOrResetWakesTheQueue() {
        start("1/5s");
        Permit first = call("a").join();
        calls("b", "c");
        time.advance(ofMillis(10));
        first.refund();
        time.advance(ofMillis(10));
        limiter.reset("api", "k");
        assertThat(log).containsExactly("a 0", "b 10", "c 20");
    }

    @Test
    void aPolicyWithNoQueueWaitsOnlyIfTheCallerNamesAWait() {
        start("1/s", policy -> policy);
        calls("a", "b");
        logged("c", limiter.acquireAsync(Call.to("api", "k"), ofSeconds(1))).isDone();
        time.advance(ofSeconds(1));
        assertThat(log).containsExactly("a 0", "b refused 0", "c 1000");
        assertThatIllegalArgumentException().isThrownBy(() -> limiter.acquireAsync(Call.to("api", "k"), ofMillis(-1)));
    }

    @Test
    void aCallToTwoPoliciesWaitsForBoth() {
        builder.policy(Policy.named("team").limit("1/3s").build());
        start("1/s");
        for (String name : List.of("a", "b")) {
            logged(name, limiter.acquireAsync(Call.to("api", "k").and("team", "t"), Duration.ofDays(9999)))
                    .isDone();
        }
        time.advance(ofSeconds(5));
        assertThat(log).containsExactly("a 0", "b 3000");
    }

    @Test
    void aLargeCostIsNotStarvedByCallsThatWaitInAnotherQueue() {
        builder.policy(Policy.named("team").limit("100 tokens/s").build());
        start("1/500ms");
        limiter.tryAcquire("team", "t", Cost.of("tokens", 50));
        Call small = Call.to("api", "bob").and("team", "t").withCost(Cost.of("tokens", 50));
        for (String name : List.of("a", "b", "c", "d")) {
            logged(name, limiter.acquireAsync(small, ofSeconds(10))).isDone();
            if (name.equals("b")) {
                Call large = Call.to("team", "t").withCost(Cost.of("tokens", 100));
                logged("large", limiter.acquireAsync(large, ofSeconds(10))).isDone();
            }
        }
        time.advance(ofSeconds(10));
        assertThat(log).containsExactly("a 0", "b 500", "large 1500", "c 2000", "d 2500");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRefusalBehindAQueueRaisesTheAlertForASpentQuota(boolean waits) {
        CompletableFuture<Alert> alert = new CompletableFuture<>();
        builder.listener(new LimiterListener() {
            @Override
            public void onAlert(Alert raised) {
                alert.complete(raised);
            }
        });
        start("1/hour", policy -> policy.queue(100, Duration.ofHours(1)));
        calls("a", "b");
        assertThat((waits ? call("c").join() : limiter.tryAcquire("api", "k")).granted())
                .isFalse();
        assertThat(alert).succeedsWithin(ofSeconds(10)).matches(raised -> raised.kind() == Alert.Kind.EXHAUSTED);
    }

    @Test
    void slowDownDelaysByAGrowingCappedAmountBeforeItRefuses() {
        start("6/day", policy -> policy.slowDown(50, ofMillis(100), ofMillis(250)));
        calls("a", "b", "c", "d", "e", "f", "g");
        time.advance(ofSeconds(1));
        assertThat(log).containsExactly("a 0", "b 0", "c 0", "g refused 0", "d 100", "e 200", "f 250");
    }

    @Test
    void aKeyThatIsSlowedCannotTakeEverySeat() {
        builder.maxWaiting(3)
                .policy(Policy.named("other")
                        .limit("1/s")
                        .queue(1, ofSeconds(1))
                        .build());
        start("10/day", policy -> policy.queue(2, ofSeconds(1)).slowDown(10, ofMillis(100), ofMillis(100)));
        calls("a", "b", "c", "d");
        limiter.tryAcquire("other", "x");
        logged("x", limiter.acquireAsync(Call.to("other", "x"))).isDone();
        time.advance(ofSeconds(1));
        calls("e");
        time.advance(ofSeconds(1));
        assertThat(log).containsExactly("a 0", "d 0", "b 100", "c 100", "x 1000", "e 1100");
    }

    @Test
    void aCallThatIsCancelledWhileSlowedIsChargedNothing() {
        start("2/day", policy -> policy.slowDown(50, ofMillis(100), ofMillis(250)));
        calls("a");
        call("b").cancel(false);
        assertThat(used()).isEqualTo(1);
    }

    @Test
    void closingRefusesAllThatWait() {
        start("10/s burst 1");
        calls("a", "b", "c");
        limiter.close();
        assertThat(log).containsExactly("a 0", "b refused 0", "c refused 0");
    }

    @Test
    void aBlockedThreadIsReleasedByTheClockOrByAnInterrupt() throws Exception {
        start("1/s");
        calls("a");
        FutureTask<Permit> interrupted = new FutureTask<>(() -> limiter.acquire(Call.to("api", "k")));
        FutureTask<Permit> served = new FutureTask<>(() -> limiter.acquire(Call.to("api", "k")));
        Thread first = blocked(interrupted);
        blocked(served);

        first.interrupt();
        assertThatThrownBy(interrupted::get).hasCauseInstanceOf(InterruptedException.class);
        time.advance(ofSeconds(1));
        assertThat(served.get().granted()).isTrue();
    }

    private static Thread blocked(Runnable task) {
        Thread thread = new Thread(task);
        thread.start();
        while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
            Thread.onSpinWait();
        }
        return thread;
    }

    @Test
    void tenThousandWaitersAreServedInOneWindowWithoutRecursion() {
        start("10000/day", policy -> policy.queue(10_000, Duration.ofDays(1)));
        call("all", 10_000).isDone();
        for (int i = 0; i < 10_000; i++) {
            calls("w");
        }
        time.advance(Duration.ofDays(1));
        assertThat(log).hasSize(10_001).containsOnly("all 0", "w 86400000");
    }
}
