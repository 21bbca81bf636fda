package dev.headgate.internal.policy;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.granted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import dev.headgate.Algorithm;
import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Permit;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

class PlansTest {
    private static final String RULES = """
            policies:
              chat:
                key: principal | header:x-name
                limits: { calls: 100/month, tokens: 1000 tokens/month }
                plan: attribute:plan
                billing-day: attribute:day
                plans:
                  small: { calls: 50/month }
                  pro: { calls: 1000/month, tokens: 9000 tokens/month }
                  enterprise: { calls: unlimited }
                customers:
                  globex: pro
                  acme: { plan: pro, limits: { calls: 7777/month } }
                  initech: { limits: { tokens: 5 tokens/month } }
                  hooli: { billing-day: 31 }
            """;
    private static final Call ANN = Call.to("chat", "ann");

    private enum Tier {
        PRO
    }

    private static List<Long> quotas(Limiter limiter, Call call) {
        return limiter.tryAcquire(call).limits().stream().map(Usage::quota).toList();
    }

    private static Call call(String principal, Object plan) {
        return Call.to("chat", caller("principal", principal, "attribute:plan", plan));
    }

    private static Instant resetsAt(Limiter limiter, Call call) {
        return limiter.tryAcquire(call).limits().get(0).resetsAt();
    }

    @OnBothStores
    void aCallNamesItsPlan(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        assertThat(quotas(limiter, ANN)).containsExactly(100L, 1000L);
        assertThat(quotas(limiter, ANN.withPlan("PRO"))).containsExactly(1000L, 9000L);
        assertThat(quotas(limiter, ANN.withPlan("small"))).containsExactly(50L, 1000L);
        assertThat(quotas(limiter, ANN.withPlan("enterprise"))).containsExactly(1000L);
        assertThat(quotas(limiter, ANN.withPlan("unheard-of"))).containsExactly(100L, 1000L);
        assertThat(quotas(limiter, ANN.withPlan(Plan.named("pro").withLimit("calls", "42/month"))))
                .containsExactly(42L, 9000L);
        assertThat(quotas(limiter, call("ann", "pro").withPlan("small"))).containsExactly(50L, 1000L);
    }

    @OnBothStores
    void aSourceGivesANameAnEnumOrAPlan(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        for (Object pro : List.of(" Pro ", Tier.PRO, Optional.of("pro"), Plan.named("pro"))) {
            assertThat(quotas(limiter, call("ann", pro))).containsExactly(1000L, 9000L);
        }
        for (Object none : List.of("", "\u3000", "<b>", 7, Optional.empty())) {
            assertThat(quotas(limiter, call("ann", none))).containsExactly(100L, 1000L);
        }
    }

    @OnBothStores
    void aRefusalNamesThePlanThatApplied(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call dear = ANN.withCost(Cost.of("tokens", 10_000));
        Function<Plan, Optional<String>> named = plan ->
                limiter.tryAcquire(dear.withPlan(plan)).tightest().orElseThrow().plan();
        assertThat(named.apply(Plan.named("PRO"))).hasValue("pro");
        assertThat(named.apply(Plan.named("unheard-of"))).isEmpty();
        assertThat(named.apply(Plan.named("gold").withLimit("tokens", "50 tokens/month")))
                .hasValue("gold");
    }

    @OnBothStores
    void aCustomersEntryGoesOverTheirPlan(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        assertThat(quotas(limiter, call("globex", "small"))).containsExactly(1000L, 9000L);
        assertThat(quotas(limiter, Call.to("chat", "acme"))).containsExactly(7777L, 9000L);
        assertThat(quotas(limiter, call("initech", "pro"))).containsExactly(1000L, 5L);
        assertThat(quotas(limiter, Call.to("chat", caller("header:x-name", "acme"))))
                .as("a header cannot pass for a customer's name")
                .containsExactly(100L, 1000L);
    }

    @OnBothStores
    void aPlanThatDoesNotFitItsPolicyChargesNothing(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        for (String wrong : List.of("5/month", "5 concurrent")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() ->
                            limiter.tryAcquire(ANN.withPlan(Plan.standard().withLimit("tokens", wrong))))
                    .withMessageContaining("the limit that it overrides counts tokens");
        }
        assertUsed(limiter, ANN, 0, 0);
    }

    @OnBothStores
    void aChangeOfPlanKeepsWhatWasUsedUnderEveryAlgorithm(Nodes nodes) {
        LimiterBuilder builder = nodes.builder();
        for (Algorithm algorithm : Algorithm.values()) {
            Function<Integer, Limit> limit = amount -> {
                Limit yearly = Limit.of(amount, Duration.ofDays(365)).withAlgorithm(algorithm);
                return algorithm == Algorithm.LEAKY_BUCKET ? yearly.withBurst(amount) : yearly;
            };
            builder.policy(Policy.named(algorithm.name())
                    .limit(limit.apply(100))
                    .plan(Plan.named("up").withLimit("", limit.apply(1000)))
                    .plan(Plan.named("down").withLimit("", limit.apply(50)))
                    .build());
        }
        Limiter limiter = nodes.start(builder);
        for (Algorithm algorithm : Algorithm.values()) {
            Call call = Call.to(algorithm.name(), "ann");
            limiter.tryAcquire(call.withCost(Cost.of("requests", 80)));
            assertThat(granted(limiter, call.withPlan("down"), 1))
                    .as("%s", algorithm)
                    .isZero();
            assertThat(limiter.tryAcquire(call.withPlan("up")).remaining())
                    .as("%s", algorithm)
                    .isEqualTo(919);
        }
    }

    @OnBothStores
    void anUpgradeLetsInACallerWhoWasJustRefusedAndADowngradeStopsABusyOne(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        assertThat(granted(limiter, ANN, 120)).isEqualTo(100);
        assertThat(granted(limiter, ANN.withPlan("pro"), 200)).isEqualTo(200);
        assertThat(granted(limiter, ANN, 10)).isZero();
        assertUsed(limiter, ANN.withPlan("pro"), 300, 0);
    }

    @OnManualClock
    void aMonthFromThe31stBeginsOnTheLastDayOfAShorterOne(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call hooli = Call.to("chat", "hooli");
        for (String day : List.of("2027-01-31", "2027-02-28", "2027-03-31", "2027-04-30")) {
            Instant end = Instant.parse(day + "T00:00:00Z");
            assertThat(granted(limiter, hooli, 101)).isEqualTo(100);
            assertThat(resetsAt(limiter, hooli)).isEqualTo(end);
            nodes.advanceTo(end.minusMillis(1).toString());
            assertThat(limiter.tryAcquire(hooli).retryAfter()).hasValue(Duration.ofMillis(1));
            nodes.time.advance(Duration.ofMillis(1));
        }
        nodes.advanceTo("2028-02-01T00:00:00Z");
        assertThat(resetsAt(limiter, hooli)).isEqualTo("2028-02-29T00:00:00Z");
    }

    @OnBothStores
    void aBillingDayComesFromASourceOrAPlan(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Map.of(15, "-15T", " 20 ", "-20T", "0", "-01T", "soon", "-01T")
                .forEach((day, date) -> assertThat(resetsAt(
                                        limiter, Call.to("chat", caller("principal", "u" + day, "attribute:day", day)))
                                .toString())
                        .contains(date));
        assertThat(resetsAt(limiter, ANN.withPlan(Plan.named("pro").withBillingDay(9)))
                        .toString())
                .contains("-09T");
    }

    @OnBothStores
    void movingTheBillingDayGivesNoFreshQuota(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Instant end = resetsAt(limiter, ANN.withCost(Cost.of("requests", 100)));
        for (int day = 2; day <= 31; day++) {
            Permit permit = limiter.tryAcquire(ANN.withPlan(Plan.standard().withBillingDay(day)));
            assertThat(permit.granted()).isFalse();
            assertThat(permit.tightest().orElseThrow().resetsAt()).isEqualTo(end);
        }
    }

    @OnBothStores
    void aResetKeepsTheCustomersBillingDay(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call call = ANN.withPlan(Plan.named("pro").withBillingDay(15));
        limiter.reset("chat", "ann");
        assertThat(resetsAt(limiter, call).toString()).contains("-15T");
    }

    @OnManualClock
    void daysFollowTheZoneThroughDaylightSaving(Nodes nodes) {
        Limiter limiter = nodes.start("{ zone: America/New_York, policies: { chat: { limit: 1/day } } }");
        for (Map.Entry<String, Integer> day : List.of(
                entry("2027-03-14T05:00:00Z", 23),
                entry("2027-03-15T04:00:00Z", 24),
                entry("2027-11-07T04:00:00Z", 25))) {
            nodes.advanceTo(day.getKey());
            assertThat(granted(limiter, ANN, 1)).isOne();
            Permit refused = limiter.tryAcquire(ANN);
            assertThat(refused.retryAfter()).hasValue(Duration.ofHours(day.getValue()));
            assertThat(refused.tightest().orElseThrow().window()).hasHours(day.getValue());
        }
    }
}
