package dev.headgate.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Gate;
import dev.headgate.Nodes;
import dev.headgate.Permit;
import dev.headgate.Plan;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.observe.Console;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TenantsTest {
    private static final Call LLM = Call.to("llm", "m");
    private static final String QUEUE = "queue: { size: 1000, max-wait: 1h }";

    private static Call of(String tenant) {
        return LLM.withTenant(tenant);
    }

    @Test
    void tenantsTakeTurnsAndEachKeepsItsOwnOrder() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1/s, " + QUEUE + " }")) {
            List.of("a0", "a1", "a2", "a3", "b1", "b2", "c1")
                    .forEach(name -> rig.send(1, name, of(name.substring(0, 1))));
            rig.advance(10_000);
            assertThat(rig.served).containsExactly("a0", "a1", "b1", "c1", "a2", "b2", "a3");
        }
    }

    @Test
    void aWeightComesFromTheTenantsPlanByCustomerResolverOrCall() {
        List<String> asked = new CopyOnWriteArrayList<>();
        try (QueueRig rig = new QueueRig(
                """
                llm:
                  key: global
                  limit: 10/s burst 1
                  plan: billing
                  plans: { pro: {}, Max: {} }
                  customers: { c: max }
                  queue: { size: 1000, max-wait: 1h, fair-by: lower(principal), weights: { PRO: 2, max: 4 } }
                """,
                builder -> builder.planResolver("billing", tenant -> {
                    asked.add(tenant);
                    return tenant.equals("r") ? Plan.named("pro") : null;
                }))) {
            rig.send(100, "free", Call.to("llm", Nodes.caller("principal", "f")));
            rig.send(100, "customer", Call.to("llm", Nodes.caller("principal", "C")));
            rig.send(100, "resolver", of("R"));
            rig.send(100, "call", of("x").withPlan("pro"));
            rig.advance(9_000);
            assertThat(Stream.of("free", "customer", "resolver", "call").map(rig::count))
                    .containsExactly(11L, 40L, 20L, 20L);
            assertThat(asked).containsExactlyInAnyOrder("f", "r");
        }
    }

    @Test
    void theSharesAreOfTokensWhereTokensHoldTheQueueUp() {
        try (QueueRig rig = new QueueRig(
                "llm: { limits: { tokens: 1000 tokens/s, rate: 1000/s, inflight: 50 concurrent }, " + QUEUE + " }")) {
            rig.send(1, "first", QueueRig.tokens(LLM, 1000));
            rig.send(100, "large", QueueRig.tokens(of("a"), 500), 10);
            rig.send(800, "small", QueueRig.tokens(of("b"), 25), 10);
            rig.advance(20_000);
            assertThat(List.of(rig.count("large"), rig.count("small"))).containsExactly(20L, 400L);
        }
    }

    @Test
    void aTenantThatEstimatesTooLittleOrTooMuchGetsTheSameShareOfWhatIsReallyUsed() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1000 tokens/s, " + QUEUE + " }")) {
            rig.send(1, "first", QueueRig.tokens(LLM, 1000));
            for (int estimate : List.of(10, 100, 500)) {
                for (int i = 0; i < 300; i++) {
                    Futures.onSuccess(
                            rig.call("t" + estimate, QueueRig.tokens(of("t" + estimate), estimate)),
                            permit -> rig.after(50, () -> permit.settle(Cost.of("tokens", 100))));
                }
            }
            rig.advance(60_000);
            assertThat(Stream.of("t10", "t100", "t500").map(rig::count))
                    .allSatisfy(calls -> assertThat(calls).isBetween(190L, 210L));
        }
    }

    @Test
    void theSharesAreOfSlotTimeWhereSlotsHoldTheQueueUp() {
        try (QueueRig rig = new QueueRig("llm: { limit: 4 concurrent, " + QUEUE + " }")) {
            rig.send(200, "long", of("a"), 5_000);
            rig.send(700, "short", of("b"), 1_000);
            rig.advance(250_000);
            assertThat(rig.count("long")).isBetween(97L, 106L);
            assertThat(rig.count("short")).isBetween(480L, 520L);
        }
    }

    @Test
    void aTenantEarnsNothingByBeingIdle() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1/s, " + QUEUE + " }")) {
            rig.send(100, "a", of("a"));
            rig.send(1, "b", of("b"));
            rig.advance(50_000);
            rig.served.clear();
            rig.send(20, "b", of("b"));
            rig.advance(8_000);
            assertThat(rig.order()).isEqualTo("abbababa");
        }
    }

    @Test
    void aTenantThatSendsOneCallAtATimeCannotEscapeWhatItsLastOneCost() {
        try (QueueRig rig = new QueueRig("llm: { limit: 100 tokens/s, " + QUEUE + " }")) {
            rig.send(1, "first", QueueRig.tokens(LLM, 100));
            rig.send(900, "small", QueueRig.tokens(of("a"), 10));
            oneAfterAnother(rig, "large", QueueRig.tokens(of("b"), 100));
            rig.advance(60_000);
            assertThat(rig.count("large")).isBetween(30L, 31L);
        }
    }

    private static void oneAfterAnother(QueueRig rig, String name, Call call) {
        Futures.onSuccess(rig.call(name, call), permit -> {
            permit.close();
            if (permit.granted()) {
                rig.after(1, () -> oneAfterAnother(rig, name, call));
            }
        });
    }

    @Test
    void aLargeCallIsNotStarvedBySmallOnesEvenIfTheyAreRefunded() {
        try (QueueRig rig = new QueueRig("llm: { limit: 100 tokens/s, " + QUEUE + " }")) {
            rig.send(1, "first", QueueRig.tokens(LLM, 100));
            for (int i = 0; i < 1_000; i++) {
                Call small = QueueRig.tokens(of("t" + i % 5), 5);
                rig.after(
                        10L * i,
                        () -> Futures.onSuccess(rig.call("small", small), permit -> rig.after(30, permit::refund)));
            }
            rig.advance(200);
            CompletableFuture<Permit> large = rig.call("large", QueueRig.tokens(of("big"), 100));
            rig.advance(1_500);
            assertThat(large).isCompletedWithValueMatching(Permit::granted);
        }
    }

    @Test
    void aFloodOfNewTenantsDoesNotStarveAKnownOne() {
        try (QueueRig rig = new QueueRig("llm: { limit: 10/s burst 1, queue: { size: 20, max-wait: 1h } }")) {
            oneAfterAnotherOrAgain(rig);
            for (int i = 0; i < 1_200; i++) {
                Call once = of("new" + i);
                rig.after(50L * i + 25, () -> rig.send(1, "new", once));
            }
            rig.advance(60_000);
            assertThat(rig.count("known")).isGreaterThanOrEqualTo(600 / 20 / 2);
        }
    }

    private static void oneAfterAnotherOrAgain(QueueRig rig) {
        Futures.onSuccess(
                rig.call("known", of("known")),
                permit -> rig.after(permit.granted() ? 0 : 100, () -> oneAfterAnotherOrAgain(rig)));
    }

    @Test
    void inAFullQueueALighterTenantTakesThePlaceOfTheHeaviestsNewestCall() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1/s, queue: { size: 5 } }")) {
            List.of("a0", "a1", "a2", "a3", "a4", "b1", "a5", "b2", "b3", "c1", "d1", "e1", "f1")
                    .forEach(name -> rig.send(1, name, of(name.substring(0, 1))));
            assertThat(rig.log)
                    .containsExactly(
                            "a0 0",
                            "a5 refused 0",
                            "a4 refused 0",
                            "b3 refused 0",
                            "a3 refused 0",
                            "b2 refused 0",
                            "a2 refused 0",
                            "f1 refused 0");
            assertThat(Console.of(rig.limiter).waiting())
                    .hasSize(5)
                    .allMatch(
                            waiting -> waiting.calls() == 1 && !waiting.tenant().open());
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 5200", "true, 400"})
    void aTenantAtItsOwnLimitHoldsUpNobodyAndTheUpstreamStaysBusy(boolean named, long longestWait) {
        try (QueueRig rig = new QueueRig("""
                llm: { limit: { allow: 10/s, algorithm: leaky-bucket }, queue: { size: 200, max-wait: 1m } }
                tenant: { limit: { allow: 5/s, algorithm: leaky-bucket }, queue: { size: 200, max-wait: 1m } }
                """)) {
            for (String tenant : List.of("a", "b", "c", "idle")) {
                Call call = LLM.and("tenant", tenant);
                rig.send(tenant.equals("idle") ? 1 : 25, tenant, named ? call.withTenant(tenant) : call);
            }
            rig.advance(longestWait);
            assertThat(rig.served).contains("idle").hasSize((int) (longestWait / 100 + 1));
            rig.advance(10_000);
            assertThat(rig.served).hasSize(76);
            long[] ofA = rig.log.stream()
                    .filter(line -> line.startsWith("a "))
                    .mapToLong(line -> Long.parseLong(line.substring(2)))
                    .toArray();
            assertThat(IntStream.range(1, ofA.length).mapToLong(i -> ofA[i] - ofA[i - 1]))
                    .allMatch(gap -> gap >= 200);
        }
    }

    @Test
    void aCallPassesOneThatIsHeldByACounterWhichItDoesNotNeed() {
        try (QueueRig rig =
                new QueueRig("llm: { key: global, limit: 1/min, plans: { pro: 1/s }, queue: { max-wait: 2m } }")) {
            rig.send(2, "free", LLM);
            rig.send(3, "pro", LLM.withPlan("pro"));
            rig.advance(60_000);
            assertThat(rig.log).containsExactly("free 0", "pro 0", "pro 1000", "pro 2000", "free 60000");
        }
    }

    @Test
    void callsThroughAGateAndOthersKeepTheirOrderButOnlyTheFirstWaitForAPause() {
        try (QueueRig rig = new QueueRig("llm: { limit: 1/s, queue: { max-wait: 1m } }")) {
            Gate gate = rig.limiter.gate(LLM);
            for (int pause : List.of(0, 0, 10, 0)) {
                Futures.onSuccess(
                        gate.callAsync(attempt -> {
                            attempt.pause(Duration.ofSeconds(pause));
                            return CompletableFuture.completedFuture(rig.log.add("gate " + rig.time.millis()));
                        }),
                        done -> {});
                rig.send(1, "plain", LLM);
            }
            rig.advance(20_000);
            assertThat(rig.log)
                    .containsExactly(
                            "gate 0",
                            "plain 1000",
                            "gate 2000",
                            "plain 3000",
                            "gate 4000",
                            "plain 5000",
                            "plain 6000",
                            "gate 14000");
        }
    }

    @Test
    void aLeakyBucketAndAnotherPolicysLimitDoNotSendACallToEachOther() {
        try (QueueRig rig = new QueueRig(
                "llm: { limit: { allow: 5/s, algorithm: leaky-bucket }, queue: {} }\ntenant: { limit: 1000 tokens/s, queue: {} }")) {
            rig.send(1, "a", QueueRig.tokens(LLM.and("tenant", "t"), 1000));
            rig.send(1, "b", QueueRig.tokens(LLM.and("tenant", "t"), 150));
            rig.advance(1_000);
            assertThat(rig.log).containsExactly("a 0", "b 200");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000, 2_500, 8_000})
    void aTenantThatHasOverestimatedForLongLeavesANewcomerHalf(int estimate) {
        try (QueueRig rig = new QueueRig("llm: { limit: 200k tokens/min, " + QUEUE + " }")) {
            IntStream.range(0, 20).forEach(i -> settleAndAgain(rig, "a", estimate));
            rig.advance(600_000);
            rig.served.clear();
            IntStream.range(0, 20).forEach(i -> settleAndAgain(rig, "b", estimate));
            rig.advance(60_000);
            assertThat(Stream.of("a", "b").map(rig::count))
                    .allSatisfy(calls -> assertThat(calls).isBetween(80L, 120L));
        }
    }

    private static void settleAndAgain(QueueRig rig, String tenant, int estimate) {
        Futures.onSuccess(
                rig.call(tenant, QueueRig.tokens(of(tenant), estimate)),
                permit -> rig.after(2_000, () -> {
                    permit.settle(Cost.of("tokens", 1_000));
                    permit.close();
                    settleAndAgain(rig, tenant, estimate);
                }));
    }

    @Test
    void aTenantWithLongStreamsNeverShutsOutOneWithShortCalls() {
        try (QueueRig rig = new QueueRig("llm: { limit: 16 concurrent, queue: { size: 9000, max-wait: 1h } }")) {
            for (int i = 0; i < 100; i++) {
                rig.send(1, "long", of("a"), 60_000);
                rig.send(40, "short", of("b"), 1_000);
            }
            for (int step = 0; step < 30; step++) {
                rig.served.clear();
                rig.advance(10_000);
                assertThat(rig.count("short")).as("step %d", step).isBetween(step < 12 ? 20L : 50L, 160L);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1000 tokens/s, 500, false", "1000 tokens/s, 500, true", "2 concurrent, 100, false"})
    void aCallThatNeedsTwoBusyLimitsIsNotStarvedByCallsThatNeedOne(String limit, int cost, boolean named) {
        try (QueueRig rig = new QueueRig("llm: { limit: " + limit + ", " + QUEUE + " }\ntenant: { limit: " + limit
                + ", " + QUEUE + " }\nother: { limit: 1 tokens/s }")) {
            Call own = Call.to("tenant", "acme");
            for (int i = 0; i < 400; i++) {
                rig.after(50L * i, () -> rig.send(1, "small", QueueRig.tokens(named ? of("x") : LLM, 100), 210));
                rig.after(50L * i + 7, () -> rig.send(1, "small", QueueRig.tokens(own, 100), 230));
            }
            rig.advance(2_000);
            CompletableFuture<Permit> both =
                    rig.call("both", QueueRig.tokens(named ? LLM.and(own).withTenant("acme") : LLM.and(own), cost));
            rig.advance(8_000);
            assertThat(both).isCompletedWithValueMatching(Permit::granted);
            both.join().close();
            rig.advance(60_000);
            assertThat(rig.count("small")).isEqualTo(800);
        }
    }
}
