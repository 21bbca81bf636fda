package dev.headgate.internal.store.tier;

import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.bucket;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a steady flood costs Redis. Each request counts as a script call here, though real ones share calls. */
class FloodTest {
    private final TierRig node = new TierRig(1);

    private static Meter fixed(long perSecond) {
        return Meter.of("fixed", Meter.Kind.FIXED_WINDOW, perSecond, SECOND).build();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 5, 10, 17, 100, 1000, 3000, 20_000})
    void aBucketGivesItsWholeRateForFewCalls(long perSecond) {
        assertWholeRate(bucket(perSecond, SECOND).build());
    }

    @ParameterizedTest
    @ValueSource(longs = {16, 30, 100, 1000, 20_000})
    void aShortFixedWindowGivesItsWholeRateForFewCalls(long perSecond) {
        assertWholeRate(fixed(perSecond));
    }

    @Test
    void aBucketUnderADailyQuotaGivesItsWholeRateForFewCalls() {
        assertWholeRate(bucket(100, SECOND).build(), daily(1_000_000).build());
    }

    @Test
    void aShortFixedWindowUnderADailyQuotaGivesItsWholeRateForFewCalls() {
        assertWholeRate(fixed(1000), daily(1_000_000).build());
    }

    @Test
    void twoNodesShareAFloodedFixedWindowAndSpendAllOfIt() {
        TierRig other = node.anotherNode();
        Meter meter = fixed(1000);
        long[] granted = new long[2];
        for (int millis = 0; millis < 5000; millis++) {
            granted[0] += node.granted(meter, 10);
            granted[1] += other.granted(meter, 10);
            node.time.advanceMillis(1);
        }
        assertThat(granted[0] + granted[1]).isEqualTo(5000);
        assertThat(Math.min(granted[0], granted[1])).isGreaterThan(2000);
    }

    @Test
    void aFloodThatEndsStrandsAQuarterOfTheNextWindowForTheLifeOfALease() {
        Meter meter = fixed(1000);
        flood(1, meter);
        node.time.advanceMillis(2);
        assertThat(node.granted(meter, 1)).isOne();
        assertThat(node.usedInRedis(meter)).isEqualTo(250);

        node.time.advanceMillis(101);
        assertThat(node.granted(meter, 1)).isOne();
        assertThat(node.usedInRedis(meter)).isEqualTo(2);
    }

    @Test
    void aFewRefusalsLeaveTheNextWindowExact() {
        Meter meter = fixed(100);
        assertThat(node.granted(meter, 150)).isEqualTo(100);
        node.time.advanceMillis(1000);
        assertThat(node.granted(meter, 50)).isEqualTo(50);
        assertThat(node.usedInRedis(meter)).isEqualTo(50);
    }

    private void assertWholeRate(Meter... meters) {
        node.link.set(Fate.slow(200, 200));
        flood(3, meters);
        int calls = node.link.calls;
        long expected = 3 * meters[0].amount();
        assertThat(flood(3, meters)).isBetween(expected * 95 / 100, expected * 105 / 100);
        assertThat(node.link.calls - calls).isLessThan(3 * 20);
    }

    /** Sixteen callers, who each call again 400 microseconds after their last call if that has been answered. */
    private long flood(int seconds, Meter... meters) {
        List<Step> steps =
                Stream.of(meters).map(meter -> Step.take(meter, KEY, 1)).toList();
        AtomicLong granted = new AtomicLong();
        CompletableFuture<?>[] callers = new CompletableFuture<?>[16];
        for (int tick = 0; tick < seconds * 2500; tick++) {
            for (int i = 0; i < callers.length; i++) {
                if (callers[i] == null || callers[i].isDone()) {
                    callers[i] =
                            node.store.apply(steps).thenAccept(outcome -> granted.addAndGet(outcome.applied() ? 1 : 0));
                }
            }
            node.time.advance(400, () -> {});
        }
        return granted.get();
    }
}
