package dev.headgate.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.internal.store.tier.SimulatedRedis;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class FairnessSimulationTest {
    private static final Call LLM = Call.to("llm", "m");
    private static final String QUEUE = "queue: { size: 200, max-wait: 1h }";

    private final Random random = new Random(1);

    private LongSupplier about(long millis) {
        return () -> millis * 500 + random.nextInt((int) millis * 1_000);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 100, 100",
        "2, 100, 100",
        "3, 20, 20",
        "4, 100, 100",
        "16, 20, 20",
        "16, 100, 1000",
        "2, 10000, 10000",
        "16, 10000, 10000"
    })
    void threeNodesWithWaitersGetEvenSharesOfBusySlots(int slots, long millis, long millisOfTheFirst) {
        SimulatedNodes nodes = new SimulatedNodes(3, "llm: { limit: " + slots + " concurrent, " + QUEUE + " }");
        long[] held = new long[3];
        for (int i = 0; i < 3; i++) {
            int node = i;
            nodes.flood(
                    node,
                    node == 0 ? 100 : 20,
                    LLM,
                    about(node == 0 ? millisOfTheFirst : millis),
                    () -> true,
                    micros -> held[node] += micros);
            nodes.advanceSeconds(1);
        }
        nodes.time.advanceMillis(2 * millisOfTheFirst);
        Arrays.fill(held, 0);
        long seconds = Math.max(10, millisOfTheFirst / 20);
        nodes.advanceSeconds(seconds);

        long all = LongStream.of(held).sum();
        assertThat(LongStream.of(held).mapToDouble(micros -> 3.0 * micros / all))
                .allSatisfy(share -> assertThat(share).isBetween(0.8, 1.2));
        assertThat(all / 1e6 / seconds / slots).isGreaterThan(0.9);
    }

    @Test
    void aNodeTakesAllTheSlotsAgainOnceTheOthersHaveNoWaitersOrHaveDied() {
        SimulatedNodes nodes = new SimulatedNodes(
                3, "llm: { limit: { allow: 6 concurrent, expires-after: 3s }, on-outage: deny, " + QUEUE + " }");
        long[] held = new long[1];
        nodes.flood(0, 20, LLM, () -> 10_000, () -> true, micros -> held[0] += micros);
        nodes.flood(1, 20, LLM, () -> 10_000, () -> nodes.time.micros() < 2_000_000, micros -> {});
        nodes.flood(2, 20, LLM, () -> 10_000, () -> nodes.time.micros() < 2_000_000, micros -> {});
        nodes.advanceSeconds(2);
        nodes.rigs.get(2).link.set(SimulatedRedis.Fate.DOWN);
        nodes.advanceSeconds(4);
        held[0] = 0;
        nodes.advanceSeconds(2);
        assertThat(held[0] / 2e6).isGreaterThan(5.4);
    }

    @Test
    void aNodeWithBatchCallsLeavesFreeSlotsToAnotherWhoseCallsAreInteractive() {
        SimulatedNodes nodes =
                new SimulatedNodes(2, "llm: { limit: 8 concurrent, priorities: [interactive, batch], " + QUEUE + " }");
        long[] held = new long[2];
        nodes.flood(0, 50, LLM, about(200), () -> true, micros -> held[0] += micros);
        nodes.advanceSeconds(1);
        nodes.flood(1, 20, LLM.withPriority("interactive"), about(200), () -> true, micros -> held[1] += micros);
        nodes.advanceSeconds(2);
        Arrays.fill(held, 0);
        nodes.advanceSeconds(10);
        assertThat(held[1] / 10e6).isGreaterThan(7.5);
    }

    @Test
    void manyQueuesThatCompeteAskRedisAtABoundedRate() {
        SimulatedNodes nodes = new SimulatedNodes(2, "llm: { limit: 1 concurrent, " + QUEUE + " }");
        for (int key = 0; key < 400; key++) {
            nodes.flood(key % 2, 3, Call.to("llm", "k" + key / 2), () -> 60_000_000, () -> true, micros -> {});
        }
        nodes.advanceSeconds(3);
        int before = nodes.rigs.get(0).link.calls;
        nodes.advanceSeconds(2);
        assertThat((nodes.rigs.get(0).link.calls - before) / 2).isBetween(200, 1_000);
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "1, 10", "3, 0", "3, 10"})
    void aBatchThatFloodsTheQueueDelaysInteractiveCallsByLessThanOneCallAndFillsTheRest(int count, int headroom) {
        Run alone = run(count, headroom, false);
        Run flooded = run(count, headroom, true);
        assertThat(flooded.interactiveP99Micros).isLessThanOrEqualTo(alone.interactiveP99Micros + 200_000);
        assertThat(flooded.jain).isGreaterThanOrEqualTo(0.98);
        assertThat(flooded.tokensASecond).isGreaterThanOrEqualTo(0.95 * 20_000);
    }

    private record Run(long interactiveP99Micros, double jain, double tokensASecond) {}

    /** Calls take 200 ms. Six tenants' batch calls cost from 50 to 1,600 tokens each. */
    private Run run(int count, int headroom, boolean withBatch) {
        SimulatedNodes nodes = new SimulatedNodes(
                count,
                "llm: { limits: { tokens: 20k tokens/s, inflight: 32 concurrent }, priorities: [interactive, batch], "
                        + (headroom == 0 ? "" : "headroom: { interactive: " + headroom + "% }, ") + QUEUE + " }");
        double[] tokens = new double[7];
        for (int i = 0; withBatch && i < 6 * count; i++) {
            int tenant = i % 6;
            nodes.flood(
                    i / 6,
                    10 + 8 * tenant,
                    LLM.withTenant("t" + tenant).withCost(Cost.of("tokens", 50L << tenant)),
                    () -> 200_000,
                    () -> true,
                    held -> tokens[tenant] += 50L << tenant);
        }
        nodes.advanceSeconds(3);
        Arrays.fill(tokens, 0);
        List<Long> waits = new ArrayList<>();
        long start = nodes.time.micros();
        for (int i = 0; i < 400; i++) {
            nodes.call(
                    i % count,
                    LLM.withPriority("interactive").withCost(Cost.of("tokens", 300)),
                    200_000,
                    waited -> {
                        waits.add(waited);
                        tokens[6] += 300;
                    },
                    () -> {});
            nodes.time.advanceMillis(random.nextInt(150));
        }
        double seconds = (nodes.time.micros() - start) / 1e6;
        double sum = Arrays.stream(tokens, 0, 6).sum();
        Run run = new Run(
                0,
                sum
                        * sum
                        / 6
                        / Arrays.stream(tokens, 0, 6).map(each -> each * each).sum(),
                (sum + tokens[6]) / seconds);
        nodes.advanceSeconds(1);
        assertThat(waits).hasSize(400);
        Collections.sort(waits);
        return new Run(waits.get(395), run.jain, run.tokensASecond);
    }

    @ParameterizedTest
    @CsvSource({"8, 500, batch, 0.4", "8, 500, interactive, 0.9", "1, 5000, batch, 0.4"})
    void aPoolWithAWorkerForEachSlotDoesNotKeepThemFromAnotherNode(
            int slots, long millis, String priority, double leastShare) {
        SimulatedNodes nodes = new SimulatedNodes(
                2, "llm: { limit: " + slots + " concurrent, priorities: [interactive, batch], " + QUEUE + " }");
        nodes.rigs.forEach(rig -> rig.link.set(SimulatedRedis.Fate.slow(200, 200)));
        long[] held = new long[2];
        nodes.flood(0, slots, LLM, about(millis), () -> true, micros -> held[0] += micros);
        nodes.advanceSeconds(2);
        nodes.flood(1, 30, LLM.withPriority(priority), about(millis), () -> true, micros -> held[1] += micros);
        nodes.time.advanceMillis(2_000 + 4 * millis);
        Arrays.fill(held, 0);
        nodes.time.advanceMillis(40 * millis);
        assertThat((double) held[1] / (held[0] + held[1])).isBetween(leastShare, leastShare + 0.2);
        assertThat((held[0] + held[1]) / 40e3 / millis / slots).isGreaterThan(0.9);
    }

    @Test
    void aThousandQueuesOnOneNodeAskRedisLittleMoreThanOnceASecondEach() {
        SimulatedNodes nodes = new SimulatedNodes(1, "llm: { limit: 1 concurrent, " + QUEUE + " }");
        for (int key = 0; key < 1_000; key++) {
            nodes.flood(0, 2, Call.to("llm", "k" + key), () -> 60_000_000, () -> true, micros -> {});
        }
        nodes.advanceSeconds(3);
        int before = nodes.rigs.get(0).link.calls;
        nodes.advanceSeconds(4);
        assertThat((nodes.rigs.get(0).link.calls - before) / 4).isBetween(1_000, 1_400);
    }
}
