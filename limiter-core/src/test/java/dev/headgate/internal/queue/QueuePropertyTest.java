package dev.headgate.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.observe.Console;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random calls to two shared policies and the tenants' own, with priorities, cancellations and settlements. */
class QueuePropertyTest {
    private static final String RULES = """
            llm:
              limits: { tokens: 2000 tokens/s, %3$s }
              plans: { other: { tokens: 9000 tokens/5s } }
              priorities: [high, low]
              headroom: { high: 25%% }
              queue: { size: %1$d, max-wait: 1h }
            org: { limit: { allow: 40/s, algorithm: leaky-bucket }, queue: { size: %1$d, max-wait: 1h } }
            tenant: { limits: { rate: 5/s burst 2, %2$s }, queue: { size: %1$d, max-wait: 1h } }
            """;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 40));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void everyCallIsAnsweredLikeCallsKeepTheirOrderAndNoQueueOutgrowsItsSize(int seed) {
        Random random = new Random(seed);
        int size = seed % 2 == 0 ? 1_000 : 1 + random.nextInt(12);
        try (QueueRig rig = new QueueRig(RULES.formatted(
                size,
                random.nextBoolean() ? "inflight: 2 concurrent" : "tokens: 1500 tokens/s",
                random.nextBoolean() ? "inflight: 4 concurrent" : "pace: { allow: 20/s, algorithm: leaky-bucket }"))) {
            List<CompletableFuture<Permit>> results = new ArrayList<>();
            Map<String, List<Integer>> servedByKind = new HashMap<>();
            for (int i = 0; i < 300; i++) {
                int number = i;
                String tenant = "t" + random.nextInt(4);
                int shape = random.nextInt(32);
                Call call = Call.to("llm", "m")
                        .withPriority((shape & 1) == 0 ? "high" : "low")
                        .withPlan((shape & 24) == 0 ? "other" : "none");
                call = (shape & 2) == 0 ? call.and("tenant", tenant) : call;
                call = (shape & 4) == 0 ? call.and("org", "o") : call;
                call = seed % 3 == 0 ? call : call.withTenant(tenant);
                CompletableFuture<Permit> result = rig.limiter.acquireAsync(
                        QueueRig.tokens(call, 1 + random.nextInt(random.nextInt(10) == 0 ? 1_400 : 100)));
                int held = random.nextInt(300);
                Futures.onSuccess(result, permit -> {
                    if (permit.granted()) {
                        servedByKind
                                .computeIfAbsent(tenant + shape, kind -> new ArrayList<>())
                                .add(number);
                        rig.after(held, () -> {
                            permit.settle(Cost.of("tokens", held));
                            permit.close();
                        });
                    }
                });
                results.add(result);
                if (random.nextInt(8) == 0) {
                    results.get(random.nextInt(results.size())).cancel(false);
                }
                rig.advance(random.nextInt(40));
                assertThat(Console.of(rig.limiter).queued("llm", "high")
                                + Console.of(rig.limiter).queued("llm", "low"))
                        .isLessThanOrEqualTo(size);
            }
            // Far less than the longest wait, so a call that nobody wakes is still there.
            rig.advance(90_000);
            assertThat(results).allMatch(CompletableFuture::isDone);
            assertThat(servedByKind.values())
                    .isNotEmpty()
                    .allSatisfy(numbers -> assertThat(numbers).isSorted());
            assertThat(Console.of(rig.limiter).queued()).isEmpty();
            assertThat(Console.of(rig.limiter).waiting()).isEmpty();
            assertThat(results)
                    .filteredOn(result -> size == 1_000 && !result.isCancelled())
                    .allMatch(result -> result.join().granted());
        }
    }
}
