package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.DAY;
import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import dev.headgate.internal.store.tier.TierRig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A long call reserves its estimate on one side of an outage, and settles on the other. */
class SettlingAcrossOutagesTest {
    private final TierRig node = new TierRig(1);
    private final Meter budget = daily(10_000).build();

    @Test
    void anEstimateThatWasWrittenBackIsStillSettled() {
        node.beginOutage();
        Outcome one = node.take(budget, 4000);
        Outcome other = node.take(budget, 3000);
        node.endOutage();
        assertThat(node.usedInRedis(budget)).isEqualTo(7000);
        node.refund(one, 3600);
        assertThat(node.usedInRedis(budget)).isEqualTo(3400);

        node.beginOutage();
        node.take(budget, 500);
        node.refund(other, 3000);
        node.endOutage();
        assertThat(node.usedInRedis(budget)).isEqualTo(900);
    }

    @Test
    void itIsNotGivenBackToALaterWindow() {
        node.beginOutage();
        Outcome yesterday = node.take(budget, 4000);
        node.endOutage();
        node.time.advanceMillis(DAY / 1000);
        node.take(budget, 5000);
        node.refund(yesterday, 4000);
        assertThat(node.usedInRedis(budget)).isEqualTo(5000);
    }

    @Test
    void slotsOfTheOutageLeaveRoomForEarlierCallsToSettle() {
        Meter slots = Meter.of("slots", Meter.Kind.SLOTS, 4, 30 * SECOND).build();
        Outcome estimate = node.take(budget, 4000);
        Outcome held = node.apply(Step.takeSlot(slots, KEY, 1));
        node.beginOutage();
        for (int i = 0; i < Outbox.MAX_ADJUSTMENTS; i++) {
            node.refund(node.apply(Step.takeSlot(slots, KEY, 2 + i)), 1);
        }
        node.refund(estimate, 3600);
        node.refund(held, 1);
        node.endOutage();
        assertThat(node.usedInRedis(budget)).isEqualTo(400);
        assertThat(node.usedInRedis(slots)).isZero();
    }

    @Test
    void aRecordThatWasNotSentIsRefundedBeforeAndAfterItsWriteBack() {
        node.beginOutage();
        Outcome overrun = record(4000);
        node.refund(overrun, 3000);
        node.endOutage();
        assertThat(node.usedInRedis(budget)).isEqualTo(1000);

        node.refund(overrun, 600);
        assertCharged(400);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5000})
    void aRecordWhoseReplyIsLateIsRefunded(int afterMillis) {
        recordAndRefund(Fate.slow(0, SECOND), afterMillis);
        assertCharged(1400);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2100, 5000})
    void aRecordWhoseReplyIsLostIsChargedOnceAndRefunded(int afterMillis) {
        recordAndRefund(Fate.REPLY_LOST, afterMillis);
        assertCharged(1400);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2100, 5000})
    void aRecordThatIsLostOnTheWayIsSentAgainAndRefunded(int afterMillis) {
        recordAndRefund(Fate.REQUEST_LOST, afterMillis);
        assertCharged(1400);
    }

    @Test
    void theRefundOfARecordComesOffTheShare() {
        node.take(budget, 1000);
        node.beginOutage();
        node.refund(record(9000), 8000);

        assertThat(node.take(budget, 8001).applied()).isFalse();
        assertThat(node.take(budget, 8000).applied()).isTrue();
    }

    @Test
    void theRefundOfARecordComesOffTheAllowanceAndGivesNoCallBack() {
        Meter unknown = daily(10_000).outageAllowancePercent(10).build();
        node.beginOutage();
        node.take(unknown, 100);
        node.refund(node.apply(Step.record(unknown, KEY, 900)), 900);

        assertThat(node.take(unknown, 901).applied()).isFalse();
        assertThat(node.take(unknown, 900).applied()).isTrue();
    }

    /** Records 4,000 beside an earlier 1,000, and refunds 3,600 of it. */
    private void recordAndRefund(Fate ofRecord, int afterMillis) {
        node.take(budget, 1000);
        node.link.set(ofRecord);
        Outcome overrun = record(4000);
        node.link.set(Fate.PROMPT);
        node.time.advanceMillis(afterMillis);
        node.refund(overrun, 3600);
        node.time.advanceMillis(5000);
    }

    private Outcome record(long amount) {
        Outcome outcome = node.apply(Step.record(budget, KEY, amount));
        assertThat(outcome.degraded()).isTrue();
        return outcome;
    }

    private void assertCharged(long amount) {
        assertThat(node.usedInRedis(budget)).isEqualTo(amount);
        assertThat(node.store.status().losses()).isEmpty();
    }
}
