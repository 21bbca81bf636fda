package dev.headgate.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Alert;
import dev.headgate.Call;
import dev.headgate.Gate;
import dev.headgate.Limiter;
import dev.headgate.LimiterListener;
import dev.headgate.Nodes;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.observe.Console;
import dev.headgate.testing.LogCapture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrioritiesTest {
    private static final Call BATCH = Call.to("llm", "m").withPriority("batch");
    private static final Call URGENT = Call.to("llm", "m").withPriority("Interactive");
    private static final String PRIORITIES = "priorities: [interactive, batch]";

    @Test
    void aHigherPriorityGoesFirstAndAMissingOrUnknownOneLast() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1/s, " + PRIORITIES + ", queue: {} }")) {
            rig.send(2, "batch", BATCH);
            rig.send(1, "none", Call.to("llm", "m"));
            rig.send(1, "unknown", Call.to("llm", "m").withPriority("vip"));
            rig.advance(500);
            rig.send(2, "urgent", URGENT);
            rig.advance(5_000);
            assertThat(rig.log)
                    .containsExactly(
                            "batch 0", "urgent 1000", "urgent 2000", "batch 3000", "none 4000", "unknown 5000");
        }
    }

    @Test
    void aPriorityIsReadFromTheFirstSourceThatHasOneAndOfSeveralTheHighestCounts() {
        try (QueueRig rig = new QueueRig(
                "llm: { key: global, limit: 1/s, priority: attribute:tier | header:tier, priorities: [a, b, c], queue: {} }")) {
            rig.send(2, "c", Call.to("llm", Nodes.caller()));
            rig.send(1, "b", Call.to("llm", Nodes.caller("header:tier", " B ")));
            rig.send(1, "a", Call.to("llm", Nodes.caller("attribute:tier", List.of("x", "b", "a"))));
            rig.advance(3_000);
            assertThat(rig.order()).isEqualTo("cabc");
        }
    }

    @Test
    void aCallThatDoesNotWaitPassesOnlyLowerPriorities() {
        try (QueueRig rig = new QueueRig("llm: { limit: 100 tokens/s, " + PRIORITIES + ", queue: {} }")) {
            rig.send(2, "large", QueueRig.tokens(BATCH, 100));
            rig.advance(500);
            assertThat(rig.limiter.tryAcquire(QueueRig.tokens(BATCH, 10)).granted())
                    .isFalse();
            assertThat(rig.limiter.tryAcquire(QueueRig.tokens(URGENT, 10)).granted())
                    .isTrue();
        }
    }

    @Test
    void aBacklogOfBatchCallsDoesNotCountAgainstTheLongestWaitOfAHigherOne() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1/s, " + PRIORITIES + ", queue: { max-wait: 3s } }")) {
            rig.send(5, "batch", BATCH);
            rig.send(4, "urgent", URGENT);
            rig.advance(4_000);
            assertThat(rig.log)
                    .containsExactly(
                            "batch 0",
                            "batch refused 0",
                            "urgent refused 0",
                            "urgent 1000",
                            "urgent 2000",
                            "urgent 3000",
                            "batch refused 3000",
                            "batch refused 3000",
                            "batch refused 3000");
        }
    }

    @ParameterizedTest
    @CsvSource({"3, 100", "100, 3"})
    void inAFullQueueOrNodeTheNewestOfTheLowestGivesWay(int size, int onTheNode) {
        try (QueueRig rig = new QueueRig(
                "llm: { limit: 1/s, " + PRIORITIES + ", queue: { size: " + size + " } }",
                builder -> builder.maxWaiting(onTheNode))) {
            List.of("b0", "b1", "b2", "b3", "b4").forEach(name -> rig.send(1, name, BATCH));
            List.of("u1", "u2").forEach(name -> rig.send(1, name, URGENT));
            assertThat(Console.of(rig.limiter).queued("llm", "interactive")).isEqualTo(2);
            assertThat(Console.of(rig.limiter).queued("llm", "batch")).isEqualTo(1);
            rig.advance(3_000);
            assertThat(rig.log)
                    .containsExactly(
                            "b0 0", "b4 refused 0", "b3 refused 0", "b2 refused 0", "u1 1000", "u2 2000", "b1 3000");
        }
    }

    @Test
    void aGateTakesItsPriorityFromCode() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1/s, " + PRIORITIES + ", queue: {} }")) {
            Limiter limiter = rig.limiter;
            String model = "m";
            String tenantId = "acme";
            Gate nightly = limiter.gate("llm", model).withPriority("batch").withTenant(tenantId);
            rig.send(1, "u", URGENT);
            CompletableFuture<Long> begun =
                    nightly.callAsync(attempt -> CompletableFuture.completedFuture(rig.time.millis()));
            rig.send(2, "u", URGENT);
            rig.advance(5_000);
            assertThat(begun).isCompletedWithValue(3_000L);
        }
    }

    @Test
    void aRetryKeepsItsPriorityAndItsTenant() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1/s, " + PRIORITIES + ", queue: { max-wait: 1m } }")) {
            rig.send(4, "b", BATCH);
            rig.send(6, "u", URGENT.withTenant("busy"));
            CompletableFuture<Integer> attempts = rig.limiter
                    .gate("llm", "m")
                    .withPriority("interactive")
                    .withTenant("quiet")
                    .callAsync(attempt -> {
                        rig.served.add("G");
                        attempt.answered(attempt.number() == 1 ? 503 : 200, Map.of());
                        return CompletableFuture.completedFuture(attempt.number());
                    });
            rig.advance(20_000);
            assertThat(attempts).isCompletedWithValue(2);
            assertThat(rig.order()).isEqualTo("buGuGuuuubbb");
        }
    }

    @Nodes.OnBothStores
    void headroomIsKeptFreeOfAllLowerPriorities(Nodes nodes) {
        Limiter limiter =
                nodes.start("policies: { p: { limit: 20/30d, priorities: [a, b, c], headroom: { a: 30%, b: 12% } } }");
        Call call = Call.to("p", "k");
        assertThat(Nodes.granted(limiter, call.withPriority("a"), 6)).isEqualTo(6);
        assertThat(Nodes.granted(limiter, call, 20)).isEqualTo(6);
        assertThat(Nodes.granted(limiter, call.withPriority("b"), 20)).isEqualTo(2);
        Usage refused = limiter.tryAcquire(call.withPriority("b")).tightest().orElseThrow();
        assertThat(List.of(refused.quota(), refused.used(), refused.remaining()))
                .containsExactly(14L, 14L, 0L);
        assertThat(refused.explanation().orElseThrow()).contains("higher priority");
        assertThat(limiter.usage(call).get(0).remaining()).isEqualTo(6);
        assertThat(Nodes.granted(limiter, call.withPriority("a"), 20)).isEqualTo(6);
    }

    @Nodes.OnBothStores
    void headroomHoldsUnderEveryAlgorithmAndUnderAPlan(Nodes nodes) {
        for (String limit : List.of("token-bucket", "fixed-window", "sliding-window", "sliding-log", "")) {
            String allow = limit.isEmpty() ? "10 concurrent" : "{ allow: 10/30d, algorithm: " + limit + " }";
            Limiter limiter = nodes.start("policies: { p: { limit: " + allow + ", plans: { pro: "
                    + (limit.isEmpty() ? "20 concurrent" : "20/30d")
                    + " }, priorities: [a, b], headroom: { a: 25% } } }");
            for (String plan : List.of("none", "pro")) {
                Call call = Call.to("p", plan).withPlan(plan);
                List<Permit> held = new ArrayList<>();
                IntStream.range(0, 30).forEach(i -> held.add(limiter.tryAcquire(call)));
                assertThat(held).as(limit).filteredOn(Permit::granted).hasSize(plan.equals("pro") ? 15 : 8);
                IntStream.range(0, 30).forEach(i -> held.add(limiter.tryAcquire(call.withPriority("a"))));
                assertThat(held).as(limit).filteredOn(Permit::granted).hasSize(plan.equals("pro") ? 20 : 10);
                held.forEach(Permit::close);
            }
        }
    }

    @Nodes.OnBothStores
    void reservationsOfDifferentPrioritiesAllComeBack(Nodes nodes) {
        Limiter limiter = nodes.start(
                "policies: { llm: { limit: 1000 tokens/10m, " + PRIORITIES + ", headroom: { interactive: 50% } } }");
        List<Permit> permits = Stream.of(URGENT, BATCH, URGENT, BATCH)
                .map(call -> limiter.tryAcquire(QueueRig.tokens(call, 100)))
                .toList();
        assertThat(limiter.usage(URGENT).get(0).reserved()).isGreaterThan(300);
        permits.forEach(Permit::close);
        Nodes.soon(() -> assertThat(limiter.usage(URGENT).get(0).reserved()).isZero());
    }

    @Test
    void aBatchCallWaitsUntilTheHeadroomWouldStayFreeAndNeverForMoreThanItCanHave() {
        try (QueueRig rig = new QueueRig(
                "llm: { limit: 100 tokens/s, " + PRIORITIES + ", headroom: { interactive: 30% }, queue: {} }")) {
            rig.send(1, "urgent", QueueRig.tokens(URGENT, 100));
            rig.advance(1);
            rig.send(1, "batch", QueueRig.tokens(BATCH, 20));
            rig.send(1, "large", QueueRig.tokens(BATCH, 71));
            rig.advance(1_000);
            assertThat(rig.log).containsExactly("urgent 0", "large refused 1", "batch 500");
        }
    }

    @Nodes.OnManualClock
    void aRefusalForHeadroomDoesNotSayThatTheQuotaIsExhausted(Nodes nodes) {
        List<Alert> alerts = new CopyOnWriteArrayList<>();
        Limiter limiter = nodes.start(nodes.builder(
                        "policies: { llm: { limit: 10/day, " + PRIORITIES + ", headroom: { interactive: 30% } } }")
                .listener(new LimiterListener() {
                    @Override
                    public void onAlert(Alert alert) {
                        alerts.add(alert);
                    }
                }));
        assertThat(Nodes.granted(limiter, BATCH, 10)).isEqualTo(7);
        assertThat(Nodes.granted(limiter, URGENT, 10)).isEqualTo(3);
        Nodes.soon(() -> assertThat(alerts)
                .singleElement()
                .matches(alert -> alert.usage().used() == 10));
    }

    @Test
    void aPlanThatLacksALimitStillHasItsWeightAndItsPriority() {
        try (QueueRig rig = new QueueRig(
                "llm: { key: global, limits: { rate: 1/s, daily: 999/day }, plans: { pro: { daily: unlimited } }, "
                        + PRIORITIES + ", queue: { size: 60, max-wait: 1h, weights: { pro: 3 } } }")) {
            rig.send(31, "free", BATCH.withTenant("f"));
            rig.send(30, "pro", BATCH.withTenant("p").withPlan("pro"));
            rig.send(1, "urgent", URGENT.withPlan("pro"));
            rig.advance(21_000);
            assertThat(Stream.of("urgent", "free", "pro").map(rig::count)).containsExactly(1L, 6L, 15L);
        }
    }

    @Test
    void aQueueThatWouldIgnoreTheCallsPriorityIsWarnedOf() {
        try (LogCapture log = new LogCapture();
                QueueRig rig = new QueueRig("llm: { limit: 1/s, " + PRIORITIES
                        + " }\nown: { limit: 1/s, queue: {} }\nquota: { limit: 9/day }")) {
            rig.send(2, "u", URGENT.and("own", "t").and("quota", "t"));
            assertThat(log.lines())
                    .filteredOn(line -> line.startsWith("WARN"))
                    .singleElement()
                    .asString()
                    .contains("queue of the policy own");
        }
    }
}
