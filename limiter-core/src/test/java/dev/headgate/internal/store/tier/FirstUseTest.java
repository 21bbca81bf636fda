package dev.headgate.internal.store.tier;

import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A window that starts at first use keeps its end through leases and outages. */
class FirstUseTest {
    private static final long MINUTE = 60 * SECOND;

    private final TierRig rig = new TierRig(1);

    private static Meter.Builder trial(long amount, long window) {
        return Meter.of("trial", Meter.Kind.FIXED_WINDOW, amount, window).startAtFirstUse();
    }

    private Reading inRedis(Meter meter) {
        Outcome seen = rig.anotherNode().apply(Step.peek(meter, KEY));
        assertThat(seen.degraded()).isFalse();
        return seen.readings().get(0);
    }

    private void pass(long minutes) {
        rig.time.advanceMillis(minutes * 60_000);
    }

    @Test
    void aHotKeyIsLeasedAndItsLeasesEndWithTheWindow() {
        Meter meter = trial(1_000_000, 10 * SECOND).build();
        rig.time.advanceMillis(3_300);

        for (int millis = 0; millis < 10_500; millis++) {
            assertThat(rig.take(meter, 1).applied()).isTrue();
            rig.time.advanceMillis(1);
        }
        rig.time.advanceMillis(1_500);

        assertThat(rig.link.calls).isLessThan(200);
        assertThat(inRedis(meter).spent()).isEqualTo(500);
        assertThat(inRedis(meter).wholeInMicros()).isEqualTo(8 * SECOND);
    }

    @Test
    void aWindowThatRedisBeganEndsOnTimeInAnOutage() {
        Meter meter = trial(3, 60 * MINUTE).build();
        rig.take(meter, 2);
        pass(50);
        rig.beginOutage();

        assertThat(rig.granted(meter, 3)).isOne();
        assertThat(rig.take(meter, 1).readings().get(0).waitMicros()).isEqualTo(10 * MINUTE);
        pass(20);
        assertThat(rig.granted(meter, 2)).isEqualTo(2);
        pass(5);
        rig.endOutage();

        assertThat(inRedis(meter).spent()).isEqualTo(2);
        assertThat(inRedis(meter).wholeInMicros()).isBetween(55 * MINUTE - SECOND, 55 * MINUTE);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "ALLOW"})
    void aWindowThatBeganInAnOutageKeepsItsEndInRedis(Meter.Fallback fallback) {
        Meter meter = trial(100, 60 * MINUTE).fallback(fallback).build();
        rig.beginOutage();

        Outcome estimate = rig.reserve(meter, 30);
        pass(10);
        rig.take(meter, 5);
        rig.settle(estimate, 20);
        pass(10);
        rig.endOutage();

        assertThat(inRedis(meter).spent()).isEqualTo(25);
        assertThat(inRedis(meter).wholeInMicros()).isBetween(40 * MINUTE - SECOND, 40 * MINUTE);
    }

    @Test
    void useOfAWindowThatEndedInTheOutageIsNotWrittenBack() {
        Meter meter = trial(3, 60 * MINUTE).build();
        rig.take(meter, 1);
        pass(50);
        rig.beginOutage();

        assertThat(rig.granted(meter, 2)).isEqualTo(2);
        pass(11);
        rig.endOutage();

        assertThat(inRedis(meter).spent()).isZero();
    }

    @Test
    void anEstimateWhoseReplyWasLostIsSettledInItsWindow() {
        Meter meter = trial(100, 60 * MINUTE).build();
        rig.take(meter, 1);
        pass(10);
        rig.link.set(SimulatedRedis.Fate.REPLY_LOST);
        Outcome estimate = rig.reserve(meter, 30);
        rig.link.set(SimulatedRedis.Fate.PROMPT);
        rig.time.advanceMillis(5_000);

        rig.settle(estimate, 20);
        rig.time.advanceMillis(1_000);

        assertThat(inRedis(meter).free()).isEqualTo(79);
        assertThat(rig.store.status().losses()).isEmpty();
    }
}
