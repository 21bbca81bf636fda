package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.tier.TierRig;
import org.junit.jupiter.api.Test;

/** A share assumes that the other nodes use as much, and that is no ground for an alert or a long wait. */
class ShareAsGuessTest {
    private final Meter budget = daily(1000).exact(true).build();

    private TierRig inOutage(int nodes, long used) {
        TierRig node = new TierRig(nodes);
        node.take(budget, used);
        node.beginOutage();
        return node;
    }

    private Reading take(TierRig node, long cost) {
        return node.take(budget, cost).readings().get(0);
    }

    @Test
    void aSpentShareIsAGuess() {
        TierRig node = inOutage(3, 100);

        assertThat(take(node, 250).spent()).isZero();
        Reading refused = take(node, 650);
        assertThat(refused.cause()).isEqualTo(Reading.Cause.UNKNOWN_USE);
        assertThat(refused.waitMicros()).isEqualTo(5 * SECOND);
    }

    @Test
    void aRefusalThatStandsWhateverTheOthersUseIsNone() {
        TierRig node = inOutage(3, 100);
        take(node, 250);

        Reading refused = take(node, 651);
        assertThat(refused.cause()).isEqualTo(Reading.Cause.SPENT);
        assertThat(refused.waitMicros()).isGreaterThan(5 * SECOND);
    }

    @Test
    void theOnlyNodeKnows() {
        TierRig node = inOutage(1, 100);

        assertThat(take(node, 900).spent()).isEqualTo(1000);
        assertThat(take(node, 1).cause()).isEqualTo(Reading.Cause.SPENT);
    }
}
