package dev.headgate.internal.store.tier;

import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a node remembers spares Redis, and neither hides a lock-out nor outlasts one. */
class KnownLockoutsTest {
    private static final long MINUTE = 60 * SECOND;

    private final TierRig rig = new TierRig(2);
    private final TierRig other = rig.anotherNode();
    private final Meter meter = login("account", 2, 30 * MINUTE).build();

    private static Meter.Builder login(String policy, long amount, long lockoutMicros) {
        return Meter.of(policy + ":", Meter.Kind.SLIDING_LOG, amount, MINUTE)
                .lockout(List.of(lockoutMicros, 60 * MINUTE));
    }

    private static long waitOf(Outcome outcome) {
        return outcome.readings().stream().mapToLong(Reading::waitMicros).max().orElseThrow();
    }

    @Test
    void aFloodOnALockedKeyCostsOneCallASecondWhateverItsCosts() {
        rig.granted(meter, 3);
        rig.time.advanceMillis(120_000);
        int before = rig.link.calls;

        for (int millis = 0; millis < 10_000; millis++) {
            assertThat(waitOf(rig.take(meter, 1 + millis % 2))).isEqualTo(28 * MINUTE - 1_000L * millis);
            rig.time.advanceMillis(1);
        }

        assertThat(rig.link.calls - before).isEqualTo(10);
    }

    @Test
    void aFloodFromEverNewAddressesCostsAFewCallsASecond() {
        Meter byAddress = login("address", 2, 30 * MINUTE).build();
        rig.granted(meter, 3);
        int before = rig.link.calls;

        for (int millis = 0; millis < 10_000; millis++) {
            Outcome outcome = rig.apply(Step.take(byAddress, "address " + millis, 1), Step.take(meter, KEY, 1));
            assertThat(waitOf(outcome)).isEqualTo(30 * MINUTE - 1_000L * millis);
            rig.time.advanceMillis(1);
        }

        assertThat(rig.link.calls - before).isLessThanOrEqualTo(70);
        assertThat(rig.redis.used(byAddress, "address 0")).isZero();
    }

    @Test
    void aRememberedRefusalThatStartedNoneDoesNotHideOne() {
        rig.granted(meter, 2);
        rig.take(meter, 3);
        assertThat(waitOf(rig.apply(Step.take(meter, KEY, 1).waitingUpTo(MINUTE))))
                .isEqualTo(MINUTE);

        assertThat(waitOf(rig.take(meter, 1))).isEqualTo(30 * MINUTE);
        assertThat(waitOf(other.take(meter, 1))).isEqualTo(30 * MINUTE);
    }

    @Test
    void anotherPolicysRememberedRefusalDoesNotHideOne() {
        Meter plain = TierRig.daily(2).build();
        Step[] call = {Step.take(plain, KEY, 1), Step.take(meter, KEY, 1)};
        rig.apply(call);
        rig.apply(call);
        assertThat(rig.take(plain, 1).applied()).isFalse();

        assertThat(rig.apply(call).readings().get(1).lockout()).isEqualTo(new Reading.Lockout(30 * MINUTE, true));
    }

    @Test
    void theEndOfAShortLockoutIsSeenAtOnce() {
        Meter brief = login("account", 2, SECOND / 10).build();
        rig.granted(brief, 3);
        rig.time.advanceMillis(100);

        assertThat(waitOf(rig.take(brief, 1))).isEqualTo(60 * MINUTE);
    }

    @Test
    void aResetIsSeenAtOnceHereAndWithinASecondElsewhere() {
        rig.granted(meter, 3);
        assertThat(other.granted(meter, 1)).isZero();

        rig.apply(Step.reset(meter, KEY));

        assertThat(rig.granted(meter, 1)).isOne();
        rig.time.advanceMillis(1_000);
        assertThat(other.granted(meter, 1)).isOne();
    }

    @Test
    void noLeasePassesALockoutOrMakesALimitLookSpent() {
        Meter large = Meter.of("api:", Meter.Kind.FIXED_WINDOW, 5_000, TierRig.DAY)
                .lockout(List.of(MINUTE))
                .build();

        assertThat(rig.granted(large, 1_000)).isEqualTo(1_000);
        assertThat(other.granted(large, 4_001)).isEqualTo(4_000);
        assertThat(rig.granted(large, 1)).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "ALLOW"})
    void aKnownLockoutHoldsThroughAnOutageAndAFloodOfKeysUntilItsEnd(Meter.Fallback fallback) {
        Meter meter = login("account", 2, 30 * MINUTE).fallback(fallback).build();
        other.granted(meter, 3);
        assertThat(rig.granted(meter, 1)).isZero();
        rig.beginOutage();
        for (int i = 0; i < 15_000; i++) {
            rig.apply(Step.take(meter, "flood " + i % 5_000, 1));
        }
        rig.time.advanceMillis(20 * 60_000);

        Outcome refused = rig.take(meter, 1);
        assertThat(refused.degraded()).isTrue();
        assertThat(refused.readings().get(0).known()).isTrue();
        assertThat(refused.readings().get(0).lockout()).isEqualTo(new Reading.Lockout(10 * MINUTE, false));
        assertThat(waitOf(refused)).isEqualTo(10 * MINUTE);
        rig.time.advanceMillis(10 * 60_000);
        assertThat(rig.granted(meter, 1)).isOne();
    }

    @Test
    void aLockoutThatWasResetDoesNotComeBackInAnOutage() {
        rig.granted(meter, 3);
        other.apply(Step.reset(meter, KEY));
        rig.apply(Step.peek(meter, KEY));
        rig.beginOutage();

        assertThat(rig.granted(meter, 1)).isOne();
    }

    @Test
    void noneStartsInAnOutageAndTheFirstRefusalAfterItDoes() {
        TierRig alone = new TierRig(1);
        alone.beginOutage();

        assertThat(alone.granted(meter, 5)).isEqualTo(2);
        assertThat(waitOf(alone.take(meter, 1))).isEqualTo(MINUTE);
        alone.endOutage();
        assertThat(waitOf(alone.take(meter, 1))).isEqualTo(30 * MINUTE);
    }
}
