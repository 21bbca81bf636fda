package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import dev.headgate.internal.store.tier.TierRig;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a node admits to a key that it has no reading of. */
class AllowanceTest {
    private static final long HOUR_MILLIS = 3_600_000;

    private final TierRig node = new TierRig(3);
    private final Meter hundred = daily(100).outageAllowancePercent(10).build();

    @Test
    void itIsAPartOfTheLimitForEachHourUpToTheShare() {
        node.beginOutage();
        for (long expected : new long[] {10, 10, 10, 3, 0}) {
            assertThat(node.granted(hundred, 50)).isEqualTo(expected);
            node.time.advanceMillis(HOUR_MILLIS);
        }
        node.endOutage();
        assertThat(node.usedInRedis(hundred)).isEqualTo(33);
    }

    @Test
    void aRefusalIsAGuessAndNothingCountsAsSpent() {
        node.beginOutage();
        Reading granted = node.take(hundred, 10).readings().get(0);
        Reading refused = node.take(hundred, 1).readings().get(0);
        assertThat(granted.spent()).isZero();
        assertThat(granted.callsLeft(1)).isZero();
        assertThat(refused.cause()).isEqualTo(Reading.Cause.UNKNOWN_USE);
        assertThat(refused.waitMicros()).isEqualTo(5 * SECOND);
        assertThat(node.take(hundred, 101).readings().get(0).waitMicros()).isEqualTo(Reading.NEVER);
    }

    @Test
    void oneCallAlwaysFitsAndASettlementMakesRoom() {
        node.beginOutage();
        Outcome large = node.reserve(hundred, 30);
        assertThat(large.applied()).isTrue();
        assertThat(node.granted(hundred, 5)).isZero();
        node.settle(large, 4);
        assertThat(node.granted(hundred, 50)).isEqualTo(6);
    }

    @Test
    void aReadingCountsForFiveMinutes() {
        node.take(hundred, 10);
        node.apply(Step.take(hundred, "stale", 10));
        node.time.advanceMillis(299_000);
        node.beginOutage();
        assertThat(node.granted(hundred, 50)).isEqualTo(30);
        assertThat(node.take(hundred, 60).readings().get(0).cause()).isEqualTo(Reading.Cause.UNKNOWN_USE);
        assertThat(node.take(hundred, 61).readings().get(0).cause()).isEqualTo(Reading.Cause.SPENT);
        node.time.advanceMillis(2000);
        assertThat(IntStream.range(0, 50)
                        .filter(i -> node.apply(Step.take(hundred, "stale", 1)).applied()))
                .hasSize(10);
    }

    @Test
    void flappingDoesNotRenewIt() {
        node.link.probesPass = true;
        node.link.set(Fate.FULL);
        long granted = 0;
        for (int flap = 0; flap < 20; flap++) {
            granted += node.granted(hundred, 20);
            node.time.advanceMillis(300);
        }
        assertThat(granted).isEqualTo(10);
    }

    @Test
    void atAHundredPercentOnlyTheShareHolds() {
        Meter plain = daily(100).build();
        node.beginOutage();
        assertThat(node.granted(plain, 50)).isEqualTo(33);
        assertThat(node.take(plain, 67).readings().get(0).cause()).isEqualTo(Reading.Cause.UNKNOWN_USE);
        assertThat(node.take(plain, 68).readings().get(0).cause()).isEqualTo(Reading.Cause.SPENT);
    }
}
