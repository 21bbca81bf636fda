package dev.headgate.internal.store.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.internal.concurrent.SimulatedTime;
import dev.headgate.internal.store.ChildJvm;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.tier.TierRig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class BoundedMemoryTest {
    @Test
    void tenMillionOneOffKeysNeitherExhaustTheHeapNorFreeAnExhaustedClient() throws IOException {
        try (ChildJvm child = new ChildJvm("256m", OneOffKeys.class)) {
            assertThat(child.answer()).isEqualTo("0 freed");
        }
    }

    @Test
    void longSlidingLogsStayWithinTheHeap() throws IOException {
        try (ChildJvm child = new ChildJvm("24m", LongLogs.class)) {
            assertThat(child.answer()).isEqualTo("evicted some, and holds over 500000 calls");
        }
    }

    @Test
    void theTierAndTheFallbackAreBoundedToo() throws IOException {
        try (ChildJvm child = new ChildJvm("48m", OneOffKeysOnRedis.class)) {
            assertThat(child.answer()).isEqualTo("0 freed");
        }
    }

    @Test
    void aFullTableKeepsHeldSlotsAndRefusedClientsOverKeysThatAreMerelySpent() {
        SimulatedTime time = new SimulatedTime();
        MemoryStore store = new MemoryStore(time::epochMicros, time, 1000);
        Meter once = TierRig.daily(1).build();
        Meter slot = Meter.of("slot", Meter.Kind.SLOTS, 1, TierRig.DAY).build();
        for (int i = 0; i < 100; i++) {
            store.applyOne(Step.takeSlot(slot, "client" + i, 1));
            store.applyOne(Step.take(once, "client" + i, 1));
            store.applyOne(Step.take(once, "client" + i, 1));
        }
        for (int i = 0; i < 100_000; i++) {
            store.applyOne(Step.take(once, "stranger" + i, 1));
            assertThat(store.counters().size()).isLessThanOrEqualTo(1250);
        }
        for (int i = 0; i < 100; i++) {
            assertThat(store.applyOne(Step.peek(slot, "client" + i)).free()).isZero();
            assertThat(store.applyOne(Step.peek(once, "client" + i)).free()).isZero();
        }
    }

    @Test
    void countersThatAreAsGoodAsNewLeaveByThemselves() {
        SimulatedTime time = new SimulatedTime();
        MemoryStore store = new MemoryStore(time::epochMicros, time, 100_000);
        Meter meter = TierRig.bucket(1, TierRig.SECOND).build();
        IntStream.range(0, 5000).forEach(i -> store.applyOne(Step.take(meter, "key" + i, 1)));
        time.advanceMillis(30_000);
        assertThat(store.counters().size()).isZero();
        assertThat(store.counters().tableOf(meter)).isNull();
    }

    @Test
    void aLimitWhoseCacheWasDroppedCountsAgainInOnePlace() {
        SimulatedTime time = new SimulatedTime();
        MemoryStore store = new MemoryStore(time::epochMicros, time, 100);
        Meter meter = TierRig.bucket(3, TierRig.SECOND).build();
        BucketHandle buckets = store.buckets(meter);
        for (int round = 0; round < 3; round++) {
            assertThat(store.counters().tableOf(meter)).isNull();
            assertThat(buckets.takeOne("k", new BucketSnapshot() {})).isTrue();
            assertThat(buckets.takeOne("k", new BucketSnapshot() {})).isTrue();
            assertThat(store.applyOne(Step.peek(meter, "k")).free()).isOne();
            time.advanceMillis(30_000);
        }
    }

    /** Spends the five permits of each of a thousand clients, and counts who gets another after the strangers. */
    private static void flood(Function<String, Boolean> take, int strangers) {
        IntStream.range(0, 5000)
                .forEach(i -> assertThat(take.apply("client" + i % 1000)).isTrue());
        long refused = IntStream.range(0, strangers)
                .filter(i -> !take.apply("stranger" + i))
                .count();
        assertThat(refused).isZero();
        System.out.println("= "
                + IntStream.range(0, 1000).filter(i -> take.apply("client" + i)).count() + " freed");
    }

    static final class OneOffKeys {
        public static void main(String[] arguments) throws IOException {
            Path rules = Files.createTempFile("headgate", ".yaml");
            Files.writeString(rules, "policies: { api: { limit: 5/day } }");
            try (Limiter limiter = Limiter.builder()
                    .config(rules)
                    .timeSource(new ManualTimeSource(Instant.EPOCH))
                    .build()) {
                Files.delete(rules);
                flood(key -> limiter.tryAcquire("api", key).granted(), 10_000_000);
            }
        }

        private OneOffKeys() {}
    }

    static final class LongLogs {
        public static void main(String[] arguments) {
            SimulatedTime time = new SimulatedTime();
            int maxKeys = (int) (Runtime.getRuntime().maxMemory() / 4 / 250);
            MemoryStore store = new MemoryStore(time::epochMicros, time, maxKeys);
            Meter log = Meter.of("api::l", Meter.Kind.SLIDING_LOG, 1000, TierRig.DAY)
                    .build();
            for (int round = 0; round < 1000; round++) {
                time.advanceMillis(5000);
                IntStream.range(0, 5000).forEach(i -> store.applyOne(Step.take(log, "caller" + i, 1)));
            }
            long held = IntStream.range(0, 5000)
                    .mapToLong(i -> store.applyOne(Step.peek(log, "caller" + i)).spent())
                    .sum();
            System.out.println("= evicted " + (store.status().evicted() > 0 ? "some" : "none") + ", and holds "
                    + (held > 500_000 ? "over 500000" : held) + " calls");
        }

        private LongLogs() {}
    }

    /** Half a million keys while Redis answers, then as many in an outage. */
    static final class OneOffKeysOnRedis {
        public static void main(String[] arguments) {
            TierRig node = new TierRig(1);
            Meter meter = TierRig.daily(5).build();
            for (int i = 0; i < 500_000; i++) {
                assertThat(node.store
                                .apply(List.of(Step.take(meter, "early" + i, 1)))
                                .join()
                                .degraded())
                        .isFalse();
                node.redis.forget(meter, "early" + i);
            }
            node.beginOutage();
            flood(
                    key -> node.store
                            .apply(List.of(Step.take(meter, key, 1)))
                            .join()
                            .applied(),
                    500_000);
        }

        private OneOffKeysOnRedis() {}
    }
}
