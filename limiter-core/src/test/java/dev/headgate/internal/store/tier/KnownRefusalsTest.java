package dev.headgate.internal.store.tier;

import static dev.headgate.internal.store.tier.TierRig.DAY;
import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.bucket;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KnownRefusalsTest {
    private final TierRig node = new TierRig(1);
    private final Meter five = daily(5).build();

    @ParameterizedTest
    @EnumSource(
            names = {"SLOTS", "LOCKOUT"},
            mode = EnumSource.Mode.EXCLUDE)
    void aRememberedRefusalReadsAsRedisWouldSayIt(Meter.Kind kind) {
        Meter meter = Meter.of("m", kind, 10, 60 * SECOND).build();
        Meter exact = Meter.of("m", kind, 10, 60 * SECOND).exact(true).build();
        node.take(meter, 9);
        node.take(meter, 3);
        node.time.advanceMillis(700);
        int calls = node.link.calls;
        Reading remembered = node.take(meter, 3).readings().get(0);
        assertThat(node.link.calls).isEqualTo(calls);
        assertThat(remembered)
                .usingRecursiveComparison()
                .ignoringFields("meter")
                .isEqualTo(node.take(exact, 3).readings().get(0));
        assertThat(node.link.calls).isEqualTo(calls + 1);
        assertThat(node.take(meter, 1).applied()).isTrue();
    }

    @ParameterizedTest
    @EnumSource(
            names = {"SLOTS", "LOCKOUT"},
            mode = EnumSource.Mode.EXCLUDE)
    void aFloodOfMixedCostsSeldomReachesRedisAndItsWaitsAreEnough(Meter.Kind kind) {
        Meter meter = Meter.of("m", kind, 1000, 86_400 * SECOND).build();
        node.take(meter, 1000);
        Random random = new Random(7);
        for (int i = 0; i < 5000; i++) {
            assertThat(node.take(meter, 1 + random.nextInt(900)).applied()).isFalse();
            node.time.advanceMillis(1);
        }
        assertThat(node.link.calls).isLessThan(5 * 10);
        node.time.advance(node.take(meter, 950).readings().get(0).waitMicros(), () -> {});
        assertThat(node.take(meter, 950).applied()).isTrue();
    }

    @Test
    void aLargerCostOnABucketIsToldItsOwnWait() {
        Meter meter = bucket(10, 100 * SECOND).build();
        node.granted(meter, 11);
        assertThat(node.take(meter, 4).readings().get(0).waitMicros()).isEqualTo(40 * SECOND);
        assertThat(node.take(meter, 11).readings().get(0).waitMicros()).isEqualTo(Reading.NEVER);
        assertThat(node.link.calls).isEqualTo(11);
    }

    @Test
    void aResetElsewhereIsSeenWithinASecond() {
        node.granted(five, 6);
        node.redis.apply(Step.reset(five, KEY));
        node.time.advanceMillis(999);
        assertThat(node.take(five, 1).applied()).isFalse();
        node.time.advanceMillis(1);
        assertThat(node.take(five, 1).applied()).isTrue();
    }

    @Test
    void aRefundGrantResetOrOtherAmountIsSeenAtOnce() {
        Outcome taken = node.take(five, 5);
        assertThat(node.granted(five, 3)).isZero();
        node.refund(taken, 1);
        assertThat(node.granted(five, 3)).isEqualTo(1);
        node.apply(Step.grant(five, KEY, 2));
        assertThat(node.granted(five, 3)).isEqualTo(2);
        assertThat(node.granted(daily(6).build(), 3)).isEqualTo(1);
        node.apply(Step.reset(five, KEY));
        assertThat(node.granted(five, 9)).isEqualTo(5);
    }

    @Test
    void aRefusalThatARefundOvertookIsNotRemembered() {
        Outcome taken = node.take(five, 5);
        node.link.set(Fate.slow(0, 50_000));
        CompletableFuture<Outcome> refused = node.store.apply(List.of(Step.take(five, KEY, 1)));
        node.link.set(Fate.PROMPT);
        node.refund(taken, 1);
        node.time.advanceMillis(50);
        assertThat(refused.join().applied()).isFalse();
        assertThat(node.take(five, 1).applied()).isTrue();
    }

    @Test
    void everyStepOfTheCallNeedsARecentReading() {
        Meter other = bucket(100, DAY).build();
        node.granted(five, 6);
        int calls = node.link.calls;
        for (int i = 0; i < 10; i++) {
            Outcome outcome = node.apply(Step.take(other, KEY, 1), Step.take(five, KEY, 1));
            assertThat(outcome.readings()).extracting(Reading::free).containsExactly(100L, 0L);
        }
        assertThat(node.link.calls).isEqualTo(calls + 1);
    }

    @Test
    void fullSlotsAreAskedAboutEveryTime() {
        Meter slots = Meter.of("slots", Meter.Kind.SLOTS, 1, 30 * SECOND).build();
        IntStream.range(1, 6).forEach(slot -> node.apply(Step.takeSlot(slots, KEY, slot)));
        assertThat(node.link.calls).isEqualTo(5);
    }
}
