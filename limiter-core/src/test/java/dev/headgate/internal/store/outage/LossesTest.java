package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.DAY;
import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.StoreStatus.Loss;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import dev.headgate.internal.store.tier.TierRig;
import dev.headgate.testing.LogCapture;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What cannot be brought to Redis is logged and counted. */
@Tag("slow")
class LossesTest {
    private final TierRig node = new TierRig(1);
    private final Meter budget = daily(1_000_000).exact(true).build();

    private List<Loss> losses() {
        return node.store.status().losses();
    }

    @Test
    void aTakeInDoubtForGoodIsReportedAndSoIsItsRefundInTheNextLine() {
        try (LogCapture log = new LogCapture()) {
            node.link.set(Fate.REQUEST_LOST);
            Outcome call = node.apply(Step.take(budget, "sk-hush", 4000));
            node.endOutage();
            node.time.advanceMillis(3000);
            for (int i = 0; i < 2; i++) {
                node.apply(Step.refund(
                        budget, "sk-hush", 1800, call.readings().get(0).receipt()));
            }
            assertThat(losses()).containsExactly(new Loss("daily", 3, 4000, 3600));
            node.time.advanceMillis(50_000);
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("Usage under"))
                    .hasSize(1);
            node.time.advanceMillis(10_000);
            assertThat(log.lines())
                    .noneMatch(line -> line.contains("hush"))
                    .filteredOn(line -> line.startsWith("WARN Usage under daily"))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("4000 not charged and 0 not refunded"),
                            line -> assertThat(line).contains("0 not charged and 3600 not refunded"));
        }
    }

    @Test
    void refundsPastTheOutboxsRoom() {
        Outcome call = node.take(budget, 100_000);
        node.beginOutage();
        IntStream.range(0, Outbox.MAX_ADJUSTMENTS + 3).forEach(i -> node.refund(call, 2));
        node.endOutage();
        assertThat(losses()).containsExactly(new Loss("daily", 3, 0, 6));
        assertThat(node.usedInRedis(budget)).isEqualTo(80_000);
    }

    @Test
    void aFloodOfKeysLosesItsOwnSmallAmountsAndNotALargeOne() {
        node.beginOutage();
        node.take(budget, 500_000);
        IntStream.range(0, 3000).forEach(i -> node.apply(Step.take(budget, "once" + i, 1)));
        node.endOutage();
        assertThat(losses()).containsExactly(new Loss("daily", 501, 501, 0));
        assertThat(IntStream.range(0, 3000)
                        .mapToLong(i -> node.redis.used(budget, "once" + i))
                        .sum())
                .isEqualTo(2499);
        assertThat(node.usedInRedis(budget)).isEqualTo(500_000);
    }

    @Test
    void aFloodUnderOnePolicyLosesNothingOfAnother() {
        Meter once = Meter.of("once", Meter.Kind.FIXED_WINDOW, 1, DAY).build();
        node.beginOutage();
        IntStream.range(0, 20).forEach(i -> node.apply(Step.take(budget, "early" + i, 7)));
        IntStream.range(0, 3000).forEach(i -> node.apply(Step.take(once, "once" + i, 1)));
        node.take(budget, 5);
        node.endOutage();

        assertThat(losses()).containsExactly(new Loss("once", 521, 521, 0));
        assertThat(IntStream.range(0, 20).mapToLong(i -> node.redis.used(budget, "early" + i)))
                .containsOnly(7L);
        assertThat(node.usedInRedis(budget)).isEqualTo(5);
    }

    @Test
    void norWhileTheOldestOfTheFloodAreOnTheirWay() {
        Meter once = Meter.of("once", Meter.Kind.FIXED_WINDOW, 1, DAY).build();
        node.link.shards = step -> step.meter().policy();
        node.link.troubled.put("once", Fate.FULL);
        node.link.troubled.put(budget.policy(), Fate.FULL);
        IntStream.range(0, 2500).forEach(i -> node.apply(Step.take(once, "once" + i, 1)));
        node.link.troubled.put("once", Fate.slow(0, 90_000));
        while (node.redis.used(once, "once1") == 0) {
            node.time.advanceMillis(1);
        }
        node.take(budget, 5);
        node.link.troubled.clear();
        node.time.advanceMillis(1000);

        assertThat(node.usedInRedis(budget)).isEqualTo(5);
    }

    @Test
    void theEndsOfReservationsTakeNoRoomFromRefunds() {
        List<Outcome> calls = IntStream.range(0, Outbox.MAX_ADJUSTMENTS)
                .mapToObj(i -> node.reserve(budget, 3))
                .toList();
        node.beginOutage();
        calls.forEach(call -> node.settle(call, 1));
        node.endOutage();

        assertThat(losses()).isEmpty();
        assertThat(node.usedInRedis(budget)).isEqualTo(Outbox.MAX_ADJUSTMENTS);
    }

    @Test
    void aSettlementWhoseIdHasRunOut() {
        Outcome call = node.reserve(budget, 4000);
        node.link.set(Fate.REQUEST_LOST);
        node.settle(call, 400);
        node.beginOutage();
        node.time.advanceMillis(31_000);
        node.endOutage();
        assertThat(losses()).containsExactly(new Loss("daily", 1, 0, 3600));
    }

    @Test
    void aRefundToASlidingLogWhoseReceiptWasLost() {
        Meter log = Meter.of("log", Meter.Kind.SLIDING_LOG, 10_000, DAY).build();
        node.link.set(Fate.REPLY_LOST);
        Outcome call = node.reserve(log, 4000);
        node.endOutage();
        node.time.advanceMillis(3000);
        node.settle(call, 400);
        assertThat(losses()).containsExactly(new Loss("log", 1, 0, 3600));
    }

    @Test
    void aRefundWithoutAReceiptOfAChargeThatMayBeInEitherWindow() {
        node.time.advanceMillis(DAY / 1000);
        node.link.set(Fate.REPLY_LOST);
        Outcome call = node.reserve(budget, 4000);
        node.link.set(Fate.slow(0, 50_000));
        node.time.advanceMillis(3000);
        node.settle(call, 400);
        assertThat(losses()).containsExactly(new Loss("daily", 1, 0, 3600));
    }

    @Test
    void closingInAnOutageAndSettlingAfterwardsButNoSlotLeaseReservationOrAlert() {
        Meter leased =
                Meter.of("leased", Meter.Kind.FIXED_WINDOW, 1_000_000, DAY).build();
        node.granted(leased, 20);
        assertThat(node.usedInRedis(leased)).isGreaterThan(20);
        Outcome before = node.reserve(budget, 4000);
        node.beginOutage();
        node.reserve(budget, 700);
        node.apply(Step.takeSlot(
                Meter.of("slots", Meter.Kind.SLOTS, 4, 30 * SECOND).build(), KEY, 1));
        node.take(Meter.of("daily:!warned", Meter.Kind.FIXED_WINDOW, 1, DAY).build(), 1);
        try (LogCapture log = new LogCapture()) {
            node.store.close();
            assertThat(log.lines()).singleElement().asString().contains("700 not charged", "closed");
            node.settle(before, 400);
            node.apply(Step.record(budget, KEY, 50));
            assertThat(log.lines()).hasSize(3);
            assertThat(losses()).containsExactly(new Loss("daily", 3, 750, 3600));
        }
    }

    @Test
    void closingGoesOnWhileRedisTakesWhatIsOwed() {
        node.link.set(Fate.failing(RemoteFailure.Kind.BACKLOG));
        IntStream.range(0, 8).forEach(i -> node.apply(Step.take(budget, "key" + i, 5)));
        // The wait in close() is in real time, so each delivery takes some: 1.6 s in all.
        node.link.fates = () -> {
            long until = System.nanoTime() + 200_000_000;
            while (System.nanoTime() < until) {
                LockSupport.parkNanos(until - System.nanoTime());
            }
            return Fate.PROMPT;
        };
        node.store.close();
        assertThat(losses()).isEmpty();
        assertThat(IntStream.range(0, 8).mapToLong(i -> node.redis.used(budget, "key" + i)))
                .containsOnly(5L);
    }

    @Test
    void closingSendsAgainWhatADeadMasterNeverAnswered() {
        Outcome settledLate = node.reserve(budget, 4000);
        node.link.set(Fate.REQUEST_LOST);
        node.settle(settledLate, 400);
        node.link.set(Fate.REPLY_LOST);
        Outcome admittedLate = node.reserve(budget, 3000);
        node.link.set(Fate.PROMPT);
        node.settle(admittedLate, 300);
        node.store.close();

        assertThat(losses()).isEmpty();
        assertThat(node.usedInRedis(budget)).isEqualTo(700);
    }
}
