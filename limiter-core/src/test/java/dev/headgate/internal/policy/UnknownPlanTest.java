package dev.headgate.internal.policy;

import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Permit;
import dev.headgate.Plan;
import dev.headgate.RateLimitExceededException;
import dev.headgate.Usage;
import dev.headgate.internal.alert.HeardAlerts;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Window;
import dev.headgate.internal.resolver.LookupThreads;
import dev.headgate.internal.resolver.PlanCache;
import dev.headgate.internal.resolver.PlanLookup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class UnknownPlanTest {
    private static final Plan PRO = Plan.named("pro").withBillingDay(15);
    private static final Call ANN = Call.to("chat", "ann");

    private final HeardAlerts alerts = new HeardAlerts();
    private final CompletableFuture<Plan> answer = new CompletableFuture<>();

    private Limiter start(Nodes nodes, String more, Function<String, Plan> lookup) {
        String rules =
                "policies: { chat: { key: principal, plan: billing, plans: { pro: 1000/month }, " + more + " } }";
        return nodes.start(nodes.builder(rules)
                .listener(alerts)
                .planResolver("billing", lookup, ofMinutes(1), Duration.ofMillis(1)));
    }

    private static void awaitQuota(Limiter limiter, String key, long quota) {
        soon(() ->
                assertThat(limiter.usage("chat", key)).extracting(Usage::quota).containsExactly(quota));
    }

    @OnBothStores
    void aRefusalOnAGuessSaysSoAsksForARetrySoonAndRaisesNoAlert(Nodes nodes) {
        Limiter limiter = start(nodes, "limit: { allow: 10/month, warn-at: 50% }", key -> answer.join());
        assertThat(granted(limiter, ANN, 10)).isEqualTo(10);

        for (Call call : List.of(ANN, ANN.withCost(Cost.of("requests", 11)))) {
            Permit refused = limiter.tryAcquire(call);
            assertThat(refused.degraded()).isTrue();
            assertThat(refused.retryAfter()).hasValue(ofSeconds(5));
            assertThat(new RateLimitExceededException(refused)).hasMessageContaining("plan could not be looked up");
        }

        answer.complete(PRO);
        awaitQuota(limiter, "ann", 1000);
        limiter.record(ANN.withCost(Cost.of("requests", 490)));
        alerts.await("warning 500 of 1000");
    }

    @OnBothStores
    void aGuessFixesNoBillingDay(Nodes nodes) {
        Limiter limiter = start(nodes, "limit: 10/month", key -> answer.join());
        granted(limiter, ANN, 3);

        answer.complete(PRO);
        awaitQuota(limiter, "ann", 1000);

        Usage usage = limiter.tryAcquire(ANN).limits().get(0);
        assertThat(usage.used()).isEqualTo(4);
        assertThat(usage.resetsAt().toString()).endsWith("-15T00:00:00Z");
    }

    @OnBothStores
    void denyRefusesUntilThePlanIsKnownEvenWhereNothingElseLimits(Nodes nodes) {
        Limiter limiter = start(
                nodes,
                "limit: unlimited, on-plan-failure: deny, customers: { bob: pro }",
                key -> key.equals("free") ? null : answer.join());

        Permit refused = limiter.tryAcquire(ANN);
        assertThat(List.of(refused.granted(), refused.degraded())).containsExactly(false, true);
        assertThat(refused.limits()).isEmpty();
        assertThat(refused.retryAfter()).hasValue(ofSeconds(1));
        assertThat(limiter.tryAcquire("chat", "bob").granted())
                .as("named in the file")
                .isTrue();
        assertThat(limiter.tryAcquire(ANN.withPlan("pro")).granted()).isTrue();
        soon(() -> assertThat(limiter.tryAcquire("chat", "free").granted()).isTrue());

        answer.complete(PRO);
        soon(() -> assertThat(limiter.tryAcquire(ANN).granted()).isTrue());
    }

    @Test
    void aFloodOfMadeUpKeysTakesNeitherThePlanNorTheRefreshOfACustomer() {
        AtomicReference<Plan> bought = new AtomicReference<>(PRO);
        AtomicLong clock = new AtomicLong();
        Function<String, Plan> lookup = key -> key.startsWith("payer") ? bought.get() : answer.join();
        try (LookupThreads threads = new LookupThreads()) {
            PlanCache cache =
                    new PlanCache("billing", new PlanLookup(lookup, ofMinutes(1), Duration.ZERO), threads, clock::get);
            Function<String, Plan> planOf =
                    key -> cache.get(Identity.of(0, key, false)).plan();
            soon(() -> assertThat(planOf.apply("payer")).isEqualTo(PRO));

            assertThat(IntStream.range(0, 250_000)
                            .mapToObj(i -> planOf.apply(i < 4000 ? "x".repeat(8000) + i : "made up " + i)))
                    .containsOnlyNulls();

            assertThat(planOf.apply("payer")).isEqualTo(PRO);
            bought.set(Plan.named("team"));
            soon(() -> {
                clock.addAndGet(Window.MINUTE);
                assertThat(List.of("payer", "payer who is new here"))
                        .map(planOf)
                        .containsOnly(Plan.named("team"));
            });
            answer.complete(null);
        }
    }
}
