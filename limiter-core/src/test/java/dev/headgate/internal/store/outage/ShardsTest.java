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
import dev.headgate.testing.LogCapture;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Trouble with one shard touches only its keys. Here a key's first letter names its shard. */
class ShardsTest {
    private final TierRig node = new TierRig(1);
    private final Meter limit = daily(1000).exact(true).build();

    ShardsTest() {
        node.link.shards = step -> step.key().substring(0, 1) + ":6379";
    }

    private Outcome take(String... keys) {
        return node.apply(
                List.of(keys).stream().map(key -> Step.take(limit, key, 5)).toArray(Step[]::new));
    }

    @Test
    void aFrozenShardOpensItsOwnBreakerInMixedTraffic() {
        try (LogCapture log = new LogCapture()) {
            node.link.troubled.put("a:6379", Fate.slow(SECOND, 0));
            for (int i = 0; i < 3; i++) {
                assertThat(take("a").degraded()).isTrue();
                assertThat(take("b").degraded()).isFalse();
            }
            long start = node.time.micros();
            assertThat(take("a").degraded()).isTrue();
            assertThat(node.time.micros()).isEqualTo(start);
            assertThat(node.store.status().outage()).isEqualTo("shard a:6379: no answer in 100 ms");
            node.link.troubled.clear();
            node.time.advanceMillis(3000);
            assertThat(node.store.status().outage()).isNull();
            assertThat(log.lines()).hasSize(2).allMatch(line -> line.contains("shard a:6379"));
        }
    }

    @Test
    void requestsThatSpanShardsAreHeldAgainstTheFrozenOneOnly() {
        node.link.troubled.put("a:6379", Fate.slow(SECOND, 0));
        for (int i = 0; i < 10; i++) {
            assertThat(take("b", "a").degraded()).isTrue();
        }
        assertThat(node.store.status().outage()).contains("a:6379").doesNotContain("b:6379");
        node.time.advanceMillis(2000);
        assertThat(node.redis.used(limit, "b")).isEqualTo(50);
    }

    @Test
    void otherShardsWriteBacksAndRefundsDoNotWait() {
        List<Reading> taken = take("a", "b").readings();
        node.link.troubled.put("a:6379", Fate.FULL);
        node.link.troubled.put("b:6379", Fate.FULL);
        IntStream.range(0, 300).forEach(i -> take("a" + i));
        take("b1");
        node.link.troubled.remove("b:6379");
        node.time.advanceMillis(600);
        node.apply(
                Step.refund(limit, "a", 5, taken.get(0).receipt()),
                Step.refund(limit, "b", 5, taken.get(1).receipt()));
        assertThat(node.redis.used(limit, "b1")).isEqualTo(5);
        assertThat(node.redis.used(limit, "b")).isZero();
        assertThat(node.redis.used(limit, "a")).isEqualTo(5);
    }

    @Test
    void whatIsOwedFromBeforeTheShardsWereKnownIsSortedByShard() {
        TierRig late = new TierRig(1, false);
        late.apply(Step.take(limit, "a", 5));
        late.apply(Step.take(limit, "b", 5));
        late.link.shards = Step::key;
        late.link.troubled.put("a", Fate.FULL);
        late.time.advanceMillis(1000);
        assertThat(late.redis.used(limit, "b")).isEqualTo(5);
        assertThat(late.store.status().outage()).startsWith("shard a:");
    }

    @Test
    void aFullQueueOfRefundsTakesNoRoomFromAnotherShard() {
        Meter large = daily(1_000_000).exact(true).build();
        List<Step> refunds = IntStream.rangeClosed(0, Outbox.MAX_ADJUSTMENTS)
                .mapToObj(i -> refundOfATake(large, "a"))
                .toList();
        Step ofOtherShard = refundOfATake(large, "b");
        node.link.troubled.put("a:6379", Fate.FULL);
        node.link.troubled.put("b:6379", Fate.FULL);
        refunds.forEach(node::apply);
        node.apply(ofOtherShard);
        node.link.troubled.clear();
        node.time.advanceMillis(1000);

        assertThat(node.redis.used(large, "a")).as("one refund found no room").isEqualTo(5);
        assertThat(node.redis.used(large, "b")).isZero();
    }

    private Step refundOfATake(Meter meter, String key) {
        Reading taken = node.apply(Step.take(meter, key, 5)).readings().get(0);
        return Step.refund(meter, key, 5, taken.receipt());
    }
}
