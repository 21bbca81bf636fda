package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.tier.TierRig.KEY;
import static dev.headgate.internal.store.tier.TierRig.daily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import dev.headgate.internal.store.tier.TierRig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A node that collects garbage or is starved of CPU must not take its own delay for an outage. */
class PausedNodeTest {
    private final TierRig node = new TierRig(1);
    private final Meter strict = daily(100).fallback(Meter.Fallback.DENY).build();

    private CompletableFuture<Outcome> begin() {
        return node.store.apply(List.of(Step.take(strict, KEY, 1)));
    }

    @Test
    void callsThatTimeOutTogetherAreOneFailure() {
        node.link.set(Fate.slow(0, 150_000));
        for (int i = 0; i < 50; i++) {
            assertThat(begin()).isNotDone();
            node.time.advanceMillis(1);
        }
        node.time.advanceMillis(100);
        node.link.set(Fate.PROMPT);
        assertThat(node.take(strict, 1).degraded()).isFalse();
    }

    @Test
    void steadyTrafficOnASilentRedisWaitsNoMoreAfterThreeTimeouts() {
        node.link.set(Fate.REQUEST_LOST);
        int millis = 0;
        for (; millis < 1000 && !begin().isDone(); millis++) {
            node.time.advanceMillis(1);
        }
        assertThat(millis).isEqualTo(300);
    }

    @Test
    void aReplyThatIsReadJustAfterThePauseCounts() {
        node.link.set(Fate.slow(0, 302_000));
        CompletableFuture<Outcome> answer = begin();
        node.time.standStillMillis(300);
        node.time.advanceMillis(2);
        assertThat(answer).isCompletedWithValueMatching(outcome -> outcome.applied() && !outcome.degraded());
    }

    @Test
    void aTakeThatThePauseMadeLateIsAskedAgainAndChargedOnce() {
        node.link.set(Fate.slow(302_000, 0));
        CompletableFuture<Outcome> answer = begin();
        node.link.set(Fate.slow(1000, 1000));
        node.time.standStillMillis(300);
        node.time.advanceMillis(4);
        assertThat(answer).isCompletedWithValueMatching(outcome -> outcome.applied() && !outcome.degraded());
        node.time.advanceMillis(5000);
        assertThat(node.usedInRedis(strict)).isOne();
    }

    @Test
    void aSilentRedisGetsOneShortGraceHoweverOftenTheNodePauses() {
        node.link.set(Fate.REQUEST_LOST);
        CompletableFuture<Outcome> answer = begin();
        node.time.standStillMillis(300);
        node.time.advanceMillis(24);
        assertThat(answer).isNotDone();
        node.time.standStillMillis(300);
        node.time.advanceMillis(0);
        assertThat(answer).isCompletedWithValueMatching(Outcome::degraded);
        assertThat(node.link.calls).isOne();
    }
}
