package dev.headgate.internal.policy;

import static dev.headgate.Nodes.atOnce;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Plan;
import dev.headgate.testing.LogCapture;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;

class PlanResolverTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Plan PRO = Plan.named("pro");

    private final List<String> asked = new CopyOnWriteArrayList<>();
    private volatile Function<String, Plan> database = key -> PRO;

    private Limiter start(Nodes nodes, Duration timeout) {
        Function<String, Plan> lookup = key -> {
            Function<String, Plan> now = database;
            asked.add(key);
            return now.apply(key);
        };
        return nodes.start(nodes.builder("""
                        policies:
                          chat:
                            key: header:x-key
                            limit: 100/month
                            plan: billing
                            plans: { pro: 1000/month, team: 5000/month }
                        """).planResolver("billing", lookup, MINUTE, timeout));
    }

    private static long quota(Limiter limiter, String key) {
        return limiter.usage("chat", key).get(0).quota();
    }

    private static Plan fail(String key) {
        throw new IllegalStateException("no row for " + key);
    }

    @OnBothStores
    void eachCustomerIsLookedUpOnce(Nodes nodes) throws Exception {
        database = key -> key.equals("ann") ? PRO : null;
        Limiter limiter = start(nodes, MINUTE);
        assertThat(atOnce(16, i -> quota(limiter, "ann"))).containsOnly(1000L);
        assertThat(atOnce(16, i -> quota(limiter, "bob"))).containsOnly(100L);
        assertThat(limiter.tryAcquire(Call.to("chat", caller("ip", "ann"))).remaining())
                .as("an address is not a customer")
                .isEqualTo(99);
        assertThat(asked).containsExactly("ann", "bob");
    }

    @OnManualClock
    void anOldAnswerServesWhileItIsRefreshed(Nodes nodes) {
        Limiter limiter = start(nodes, MINUTE);
        quota(limiter, "ann");
        CompletableFuture<Plan> answer = new CompletableFuture<>();
        database = key -> answer.join();
        nodes.time.advance(MINUTE);
        assertThat(List.of(quota(limiter, "ann"), quota(limiter, "ann"))).containsOnly(1000L);
        answer.complete(Plan.named("team"));
        soon(() -> assertThat(quota(limiter, "ann")).isEqualTo(5000));
        assertThat(asked).hasSize(2);
    }

    @OnManualClock
    void aFailureGivesThePolicysOwnLimitsAndIsTriedAgainInFiveSeconds(Nodes nodes) {
        database = PlanResolverTest::fail;
        Limiter limiter = start(nodes, MINUTE);
        try (LogCapture log = new LogCapture()) {
            assertThat(quota(limiter, "sk-secret")).isEqualTo(100);
            assertThat(log.lines())
                    .singleElement()
                    .asString()
                    .contains("billing failed", "IllegalStateException")
                    .doesNotContain("sk-secret");
        }
        database = key -> PRO;
        nodes.time.advance(Duration.ofMillis(4999));
        assertThat(quota(limiter, "sk-secret")).isEqualTo(100);
        assertThat(asked).hasSize(1);
        nodes.time.advance(Duration.ofMillis(1));
        soon(() -> assertThat(quota(limiter, "sk-secret")).isEqualTo(1000));
    }

    @OnManualClock
    void aFailureKeepsTheLastKnownPlan(Nodes nodes) {
        Limiter limiter = start(nodes, MINUTE);
        quota(limiter, "ann");
        database = PlanResolverTest::fail;
        soon(() -> {
            nodes.time.advance(MINUTE);
            quota(limiter, "ann");
            assertThat(asked).hasSizeGreaterThan(2);
        });
        assertThat(quota(limiter, "ann")).isEqualTo(1000);
        limiter.forgetPlan("ann");
        assertThat(quota(limiter, "ann")).isEqualTo(1000);
    }

    @OnBothStores
    void aSlowLookUpGivesThePolicysOwnLimitsUntilItAnswers(Nodes nodes) {
        CompletableFuture<Plan> answer = new CompletableFuture<>();
        database = key -> answer.join();
        Limiter limiter = start(nodes, Duration.ofMillis(20));
        assertThat(granted(limiter, Call.to("chat", "ann"), 101)).isEqualTo(100);
        answer.complete(PRO);
        soon(() -> assertThat(limiter.usage("chat", "ann").get(0).remaining()).isEqualTo(900));
        assertThat(asked).hasSize(1);
    }

    @OnBothStores
    void forgettingAPlanMakesTheNextCallAsk(Nodes nodes) {
        Limiter limiter = start(nodes, MINUTE);
        String longKey = "k".repeat(200);
        for (String key : List.of("ann", longKey, "bob")) {
            quota(limiter, key);
        }
        database = key -> Plan.named("team");
        for (String key : List.of("ann", longKey, "never seen")) {
            limiter.forgetPlan(key);
            assertThat(quota(limiter, key)).isEqualTo(5000);
        }
        assertThat(quota(limiter, "bob")).isEqualTo(1000);
    }

    @OnManualClock
    void anAnswerFromBeforeAPlanWasForgottenDoesNotOverwriteANewerOne(Nodes nodes) {
        Limiter limiter = start(nodes, MINUTE);
        quota(limiter, "ann");
        CompletableFuture<Plan> stale = new CompletableFuture<>();
        CompletableFuture<Thread> overtaken = new CompletableFuture<>();
        database = key -> {
            Plan plan = stale.join();
            overtaken.complete(Thread.currentThread());
            return plan;
        };
        nodes.time.advance(MINUTE);
        quota(limiter, "ann");
        soon(() -> assertThat(asked).hasSize(2));

        database = key -> Plan.named("team");
        limiter.forgetPlan("ann");
        assertThat(quota(limiter, "ann")).isEqualTo(5000);
        stale.complete(PRO);
        soon(() -> assertThat(overtaken.join().getState())
                .as("the thread has dealt with its answer")
                .isNotIn(Thread.State.RUNNABLE, Thread.State.BLOCKED));
        assertThat(IntStream.range(0, 1000).mapToLong(i -> quota(limiter, "ann")))
                .containsOnly(5000L);

        database = PlanResolverTest::fail;
        limiter.forgetPlan("ann");
        assertThat(quota(limiter, "ann")).as("the last known plan").isEqualTo(5000);
    }
}
