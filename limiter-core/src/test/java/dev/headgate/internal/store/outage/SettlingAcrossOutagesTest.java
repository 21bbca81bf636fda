package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.DAY;
import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.TierRig;
import org.junit.jupiter.api.Test;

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
}
