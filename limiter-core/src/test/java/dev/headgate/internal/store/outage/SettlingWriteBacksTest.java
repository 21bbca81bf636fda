package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.DAY;
import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.bucket;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import dev.headgate.internal.store.tier.TierRig;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A call that was admitted in a stall keeps its settlement, whenever that comes. */
class SettlingWriteBacksTest {
    private final TierRig node = new TierRig(1);

    private static Meter budget(Meter.Kind kind) {
        return Meter.of("budget", kind, 10_000, 30 * DAY).build();
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"SLOTS", "LOCKOUT"})
    void beforeDuringAndAfterItsWriteBack(Meter.Kind kind) {
        Meter budget = budget(kind);
        node.beginOutage();
        List<Outcome> calls =
                IntStream.range(0, 4).mapToObj(i -> node.reserve(budget, 2000)).toList();
        node.settle(calls.get(0), 100);
        node.link.set(Fate.slow(1000, 90_000));
        while (node.usedInRedis(budget) == 0) {
            node.time.advanceMillis(1);
        }
        assertThat(node.usedInRedis(budget)).isEqualTo(6100);
        node.settle(calls.get(1), 200);
        node.settle(calls.get(2), 2500);
        node.endOutage();
        node.settle(calls.get(3), 400);
        assertThat(node.usedInRedis(budget)).isEqualTo(3200);
        assertThat(node.apply(Step.peek(budget, KEY)).readings().get(0).reserved())
                .isZero();
        assertThat(node.store.status().losses()).isEmpty();
    }

    @Test
    void duringAWriteBackThatFails() {
        Meter budget = budget(Meter.Kind.FIXED_WINDOW);
        node.beginOutage();
        Outcome call = node.reserve(budget, 4000);
        node.link.probesPass = true;
        node.link.set(Fate.slow(400_000, 0));
        node.time.advanceMillis(300);
        node.settle(call, 400);
        node.endOutage();
        node.time.advanceMillis(1000);
        assertThat(node.usedInRedis(budget)).isEqualTo(400);
    }

    @Test
    void aBucketIsCreditedOnlyWhatHasNotRefilled() {
        Meter bucket = bucket(1000, 100 * SECOND).build();
        node.beginOutage();
        Outcome early = node.reserve(bucket, 500);
        node.time.advanceMillis(40_000);
        node.reserve(bucket, 600);
        node.endOutage();
        node.settle(early, 0);
        assertThat(node.usedInRedis(bucket)).isBetween(594L, 600L);
    }

    @ParameterizedTest
    @EnumSource(names = {"BUCKET", "FIXED_WINDOW", "SLIDING_WINDOW"})
    void whenAFailoverSwallowsTheTakeOrItsReply(Meter.Kind kind) {
        Meter budget = budget(kind);
        node.link.set(Fate.REPLY_LOST);
        Outcome applied = node.reserve(budget, 4000);
        node.link.set(Fate.REQUEST_LOST);
        Outcome missing = node.reserve(budget, 3000);
        node.settle(applied, 400);
        node.endOutage();
        node.time.advanceMillis(5000);
        node.settle(missing, 300);
        assertThat(node.usedInRedis(budget)).isEqualTo(700);
        assertThat(node.store.status().losses()).isEmpty();
    }

    @Test
    void whenTheReplyToItsWriteBackIsLost() {
        Meter budget = budget(Meter.Kind.FIXED_WINDOW);
        node.beginOutage();
        Outcome call = node.reserve(budget, 4000);
        node.link.probesPass = true;
        node.link.set(Fate.REPLY_LOST);
        node.time.advanceMillis(300);
        node.endOutage();
        node.time.advanceMillis(3000);
        assertThat(node.usedInRedis(budget)).isEqualTo(4000);
        node.settle(call, 400);
        assertThat(node.usedInRedis(budget)).isEqualTo(400);
    }

    @Test
    void aRefusedEstimateWhoseReplyIsLostEndsUncharged() {
        Meter strict = daily(10_000).fallback(Meter.Fallback.DENY).build();
        node.link.set(Fate.REPLY_LOST);
        assertThat(node.reserve(strict, 4000).applied()).isFalse();
        node.endOutage();
        node.time.advanceMillis(3000);
        assertThat(node.usedInRedis(strict)).isZero();
    }
}
