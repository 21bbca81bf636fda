package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import dev.headgate.internal.store.tier.TierRig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A Redis that comes and goes hands out nothing twice. */
class FlappingTest {
    private final TierRig node = new TierRig(1);
    private final Meter hundred = daily(100).exact(true).build();
    private final Meter slots =
            Meter.of("slots", Meter.Kind.SLOTS, 4, 30 * SECOND).build();

    @Test
    void aGrantThatOvertakesAFailedWriteBackIsTakenBack() {
        node.beginOutage();
        assertThat(node.granted(hundred, 150)).isEqualTo(100);
        node.link.probesPass = true;
        node.link.set(Fate.REQUEST_LOST);
        node.time.advanceMillis(400);
        node.link.set(Fate.PROMPT);
        Outcome refusal = node.take(hundred, 1);
        assertThat(refusal.applied()).isFalse();
        assertThat(refusal.readings().get(0).waitMicros()).isBetween(1L, SECOND);
        assertThat(node.usedInRedis(hundred)).isZero();

        node.beginOutage();
        assertThat(node.granted(hundred, 150)).isZero();
        node.endOutage();
        node.time.advanceMillis(3000);
        assertThat(node.usedInRedis(hundred)).isEqualTo(100);
    }

    @Test
    void theLastPermitGoesToTheFallbackOrToRedisButNotToBoth() {
        node.take(hundred, 99);
        node.link.set(Fate.slow(0, 50_000));
        CompletableFuture<Outcome> viaRedis = node.store.apply(List.of(Step.take(hundred, KEY, 1)));
        node.link.set(Fate.FULL);
        assertThat(node.take(hundred, 1).applied()).isTrue();
        node.endOutage();
        assertThat(viaRedis).isCompletedWithValueMatching(outcome -> !outcome.applied());
        assertThat(node.usedInRedis(hundred)).isEqualTo(100);
    }

    @Test
    void slotsOfAStallReachRedisBeforeTheNextTake() {
        node.link.set(Fate.slow(150_000, 0));
        IntStream.range(0, 2).forEach(i -> node.apply(Step.takeSlot(slots, KEY, 1 + i)));
        node.link.set(Fate.slow(1000, 1000));
        assertThat(IntStream.range(0, 4)
                        .filter(i ->
                                node.apply(Step.takeSlot(slots, KEY, 10 + i)).applied()))
                .hasSize(2);
        assertThat(node.usedInRedis(slots)).isEqualTo(4);
    }

    @Test
    void aSlotThatIsFreedWhileItsWriteBackIsOnTheWayStaysFree() {
        node.beginOutage();
        Outcome held = node.apply(Step.takeSlot(slots, KEY, 1));
        node.link.probesPass = true;
        node.link.set(Fate.slow(90_000, 0));
        node.time.advanceMillis(260);
        node.link.set(Fate.PROMPT);
        node.refund(held, 1);
        node.endOutage();
        assertThat(node.usedInRedis(slots)).isZero();
    }

    @Test
    void aSlotThatRanOutInALongOutageIsTakenAgainUnlessItWasFreed() {
        node.apply(Step.takeSlot(slots, KEY, 1));
        Outcome freed = node.apply(Step.takeSlot(slots, KEY, 2));
        node.beginOutage();
        node.time.advanceMillis(40_000);
        node.apply(Step.renewSlot(slots, KEY, 1));
        node.refund(freed, 1);
        node.apply(Step.renewSlot(slots, KEY, 2));
        node.endOutage();
        assertThat(node.usedInRedis(slots)).isEqualTo(1);
    }
}
