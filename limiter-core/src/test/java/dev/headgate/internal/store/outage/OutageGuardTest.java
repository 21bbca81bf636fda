package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.DAY;
import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.bucket;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import dev.headgate.internal.store.tier.TierRig;
import dev.headgate.testing.LogCapture;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OutageGuardTest {
    private final TierRig node = new TierRig(1);
    private final Meter ten = daily(10).build();
    private final Meter strict = daily(10).fallback(Meter.Fallback.DENY).build();

    @Test
    void aSilentRedisCostsTheTimeoutThreeTimesAndThenNothing() {
        node.link.set(Fate.REQUEST_LOST);
        for (long expected : new long[] {100_000, 100_000, 100_000, 0, 0}) {
            long start = node.time.micros();
            assertThat(node.take(ten, 1).degraded()).isTrue();
            assertThat(node.time.micros() - start).isEqualTo(expected);
        }
        assertThat(node.link.calls).isEqualTo(3);
    }

    @Test
    void deadlinesShareScheduledTasks() {
        node.link.set(Fate.slow(0, 1000));
        for (int i = 0; i < 1000; i++) {
            node.apply(Step.take(ten, "key" + i, 1));
        }
        long ofTheSimulatedReplies = 1000;
        assertThat(node.time.tasksScheduled() - ofTheSimulatedReplies).isLessThan(30);
    }

    @Test
    void anOutageIsLoggedOnceAtEachEnd() {
        try (LogCapture log = new LogCapture()) {
            node.beginOutage();
            node.granted(ten, 100);
            node.time.advanceMillis(90_000);
            node.endOutage();
            assertThat(node.take(daily(1000).build(), 1).degraded()).isFalse();
            assertThat(log.lines()).hasSize(2);
            assertThat(log.lines().get(0)).startsWith("WARN A Redis outage has begun");
            assertThat(log.lines().get(1)).startsWith("INFO The Redis outage has ended");
        }
    }

    @Test
    void aRedisThatAnswersProbesTooSlowlyIsStillOut() {
        node.beginOutage();
        node.link.set(Fate.slow(0, 150_000));
        node.time.advanceMillis(5000);
        int calls = node.link.calls;
        assertThat(node.take(ten, 1).degraded()).isTrue();
        assertThat(node.link.calls).isEqualTo(calls);
    }

    @Test
    void rejectedCredentialsAreASetUpErrorAndNoOutage() {
        try (LogCapture log = new LogCapture()) {
            node.link.set(Fate.failing(RemoteFailure.Kind.REJECTED));
            assertThat(node.granted(ten, 20)).isEqualTo(10);
            node.time.advanceMillis(10_000);
            assertThat(log.lines()).singleElement().asString().startsWith("ERROR The Redis set-up is wrong");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FOREIGN", "BACKLOG"})
    void aFailureOfOneCallLeavesTheBreakerShut(RemoteFailure.Kind kind) {
        try (LogCapture log = new LogCapture()) {
            node.link.set(Fate.failing(kind));
            assertThat(node.granted(strict, 20)).isZero();
            node.link.set(Fate.PROMPT);
            assertThat(node.take(strict, 1).applied()).isTrue();
            assertThat(log.lines()).hasSize(1);
        }
    }

    @Test
    void aNodeThatStartsWithoutRedisJoinsByItself() {
        TierRig late = new TierRig(1, false);
        assertThat(late.granted(ten, 4)).isEqualTo(4);
        assertThat(late.link.calls).isZero();
        late.endOutage();
        assertThat(late.usedInRedis(ten)).isEqualTo(4);
        assertThat(late.take(ten, 1).degraded()).isFalse();
    }

    @Test
    void eachNodeSpendsItsShareOfWhatItLastSawFree() {
        TierRig third = new TierRig(3);
        Meter hundred = daily(100).build();
        third.take(hundred, 40);
        third.beginOutage();
        assertThat(third.granted(hundred, 100)).isEqualTo(20);
        third.endOutage();
        assertThat(third.usedInRedis(hundred)).isEqualTo(60);

        third.take(hundred, 10);
        third.beginOutage();
        assertThat(third.granted(hundred, 100)).isEqualTo(10);
    }

    @Test
    void aBucketRefillsAtTheNodesShareOfTheRateEvenWhenTheShareIsBelowOne() {
        TierRig fourth = new TierRig(4);
        Meter two = bucket(2, SECOND).build();
        fourth.beginOutage();
        assertThat(fourth.granted(two, 5)).isEqualTo(1);
        assertThat(fourth.take(two, 1).readings().get(0).waitMicros()).isEqualTo(2 * SECOND);
        fourth.time.advanceMillis(2000);
        assertThat(fourth.granted(two, 5)).isEqualTo(1);
    }

    @Test
    void denyRefusesTheWholeCallAndChargesNoOtherLimit() {
        Meter other = bucket(5, DAY).build();
        node.beginOutage();
        Outcome outcome = node.apply(Step.take(other, KEY, 1), Step.take(strict, KEY, 1));
        assertThat(outcome.applied()).isFalse();
        assertThat(outcome.degraded()).isTrue();
        assertThat(outcome.readings()).hasSize(2).noneMatch(Reading::known);
        assertThat(node.granted(other, 9)).isEqualTo(5);
    }

    @Test
    void allowIsChargedOnlyWhenTheLocalLimitBesideItAgrees() {
        Meter open = daily(1).fallback(Meter.Fallback.ALLOW).build();
        Meter three = bucket(3, DAY).build();
        node.beginOutage();
        for (int i = 0; i < 5; i++) {
            Outcome outcome = node.apply(Step.take(open, KEY, 1), Step.take(three, KEY, 1));
            assertThat(outcome.applied()).isEqualTo(i < 3);
            assertThat(outcome.readings()).extracting(Reading::known).containsExactly(false, true);
        }
        node.endOutage();
        assertThat(node.usedInRedis(open)).isEqualTo(3);
    }

    @Test
    void allowStillRefusesAnAmountOfZero() {
        node.beginOutage();
        assertThat(node.granted(daily(0).fallback(Meter.Fallback.ALLOW).build(), 1))
                .isZero();
    }

    @Test
    void writeBackCapsBucketsAndDropsEndedWindows() {
        Meter capped = bucket(10, DAY).fallback(Meter.Fallback.ALLOW).build();
        Meter minute =
                Meter.of("minute", Meter.Kind.FIXED_WINDOW, 10, 60 * SECOND).build();
        node.beginOutage();
        node.granted(capped, 500);
        node.granted(minute, 7);
        node.time.advanceMillis(60_000);
        node.granted(minute, 2);
        node.endOutage();
        assertThat(node.usedInRedis(capped)).isEqualTo(10);
        assertThat(node.usedInRedis(minute)).isEqualTo(2);
    }

    @Test
    void manyCountersAreEachWrittenBackOnceThoughRepliesAreLost() {
        node.beginOutage();
        IntStream.range(0, 1000).forEach(i -> node.apply(Step.take(ten, "key" + i, 3)));
        Random random = new Random(1);
        node.link.fates = () -> random.nextInt(20) == 0 ? Fate.REPLY_LOST : Fate.slow(500, 500);
        node.time.advanceMillis(20_000);
        assertThat(IntStream.range(0, 1000).mapToLong(i -> node.redis.used(ten, "key" + i)))
                .containsOnly(3L);
    }

    @Test
    void aLateGrantIsRefundedIfTheCallerWasRefused() {
        node.link.set(Fate.slow(0, 500_000));
        assertThat(node.take(strict, 4).applied()).isFalse();
        assertThat(node.usedInRedis(strict)).isEqualTo(4);
        node.endOutage();
        assertThat(node.usedInRedis(strict)).isZero();
    }

    @Test
    void aLateGrantIsNotChargedAgainAndCanBeRefunded() {
        node.link.set(Fate.slow(0, 500_000));
        Outcome first = node.take(ten, 4);
        Outcome second = node.take(ten, 4);
        node.link.set(Fate.PROMPT);
        node.refund(first, 1);
        node.endOutage();
        assertThat(node.usedInRedis(ten)).isEqualTo(7);
        node.refund(second, 2);
        assertThat(node.usedInRedis(ten)).isEqualTo(5);
    }

    @Test
    void aTakeThatArrivedTooLateIsRecordedAndOneInDoubtIsNot() {
        node.link.set(Fate.slow(300_000, 0));
        node.take(ten, 1);
        node.link.set(Fate.REPLY_LOST);
        node.take(ten, 4);
        node.endOutage();
        node.time.advanceMillis(5000);
        assertThat(node.usedInRedis(ten)).isEqualTo(5);
    }

    @Test
    void aRefundInAnOutageFreesTheShareAndOneAfterWriteBackReachesRedis() {
        Meter slow = bucket(10, DAY).build();
        node.beginOutage();
        node.refund(node.take(slow, 10), 6);
        Outcome second = node.take(slow, 6);
        assertThat(second.applied()).isTrue();
        node.endOutage();
        assertThat(node.usedInRedis(slow)).isEqualTo(10);
        node.refund(second, 6);
        assertThat(node.usedInRedis(slow)).isEqualTo(4);
    }

    @Test
    void settlementsWaitOutAnOutage() {
        Outcome taken = node.take(ten, 8);
        node.beginOutage();
        node.refund(taken, 5);
        assertThat(node.apply(Step.record(ten, KEY, 2)).applied()).isTrue();
        node.time.advanceMillis(120_000);
        node.endOutage();
        assertThat(node.usedInRedis(ten)).isEqualTo(5);
    }

    @Test
    void aSettlementInDoubtIsResentOnlyWhileRedisRemembersItsId() {
        node.link.set(Fate.REQUEST_LOST);
        node.apply(Step.record(ten, KEY, 1));
        node.link.set(Fate.REPLY_LOST);
        node.apply(Step.record(ten, KEY, 2));
        node.endOutage();
        node.time.advanceMillis(5000);
        assertThat(node.usedInRedis(ten)).isEqualTo(3);

        node.link.set(Fate.REPLY_LOST);
        node.apply(Step.record(ten, KEY, 4));
        node.beginOutage();
        node.time.advanceMillis(31_000);
        node.endOutage();
        assertThat(node.usedInRedis(ten)).isEqualTo(7);
    }

    @Test
    void aSettlementInDoubtIsAppliedOnceWhenOnlyPartOfItIsResent() {
        node.link.set(Fate.REPLY_LOST);
        node.apply(Step.raise(ten, "other", 1), Step.record(ten, KEY, 2));
        node.endOutage();
        node.time.advanceMillis(5000);
        assertThat(node.link.calls).isEqualTo(2);
        assertThat(node.usedInRedis(ten)).isEqualTo(2);
    }

    @Test
    void grantsAndResetsFailAndAreNotKeptForLater() {
        node.take(ten, 6);
        node.beginOutage();
        for (Step step : List.of(Step.grant(ten, KEY, 5), Step.reset(ten, KEY))) {
            Outcome outcome = node.apply(step);
            assertThat(outcome.applied()).isFalse();
            assertThat(outcome.degraded()).isTrue();
        }
        assertThat(node.apply(Step.peek(ten, KEY)).readings().get(0).free()).isEqualTo(4);
        node.endOutage();
        assertThat(node.usedInRedis(ten)).isEqualTo(6);
    }

    @Test
    void aNodeKeepsToItsShareOfSlotsAndFreesThemInRedisLater() {
        TierRig half = new TierRig(2);
        Meter slots = Meter.of("slots", Meter.Kind.SLOTS, 4, 30 * SECOND).build();
        Outcome before = half.apply(Step.takeSlot(slots, KEY, 1));
        half.beginOutage();
        Outcome during = half.apply(Step.takeSlot(slots, KEY, 2));
        assertThat(during.applied()).isTrue();
        assertThat(half.apply(Step.takeSlot(slots, KEY, 3)).applied()).isFalse();
        half.refund(before, 1);
        Outcome last = half.apply(Step.takeSlot(slots, KEY, 4));
        assertThat(last.applied()).isTrue();
        half.endOutage();
        assertThat(half.usedInRedis(slots)).isEqualTo(2);
        half.apply(Step.renewSlot(slots, KEY, 2));
        assertThat(half.usedInRedis(slots)).isEqualTo(2);
        half.refund(during, 1);
        assertThat(half.usedInRedis(slots)).isEqualTo(1);
        half.refund(last, 1);
        assertThat(half.usedInRedis(slots)).isZero();
    }

    @Test
    void closingSendsWhatIsOwedAndAnswersEveryCaller() {
        node.link.set(Fate.DOWN);
        node.take(ten, 3);
        node.link.set(Fate.slow(0, SECOND));
        CompletableFuture<Outcome> waiting = node.store.apply(List.of(Step.take(ten, "other", 1)));
        node.link.set(Fate.PROMPT);
        node.store.close();
        assertThat(node.usedInRedis(ten)).isEqualTo(3);
        assertThat(node.link.closed).isTrue();
        assertThat(waiting).isCompleted();
        assertThat(node.store.apply(List.of(Step.take(ten, KEY, 1)))).isCompletedWithValueMatching(Outcome::degraded);
    }
}
