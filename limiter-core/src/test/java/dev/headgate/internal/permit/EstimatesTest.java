package dev.headgate.internal.permit;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Algorithm;
import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.InvalidCostException;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Nodes.OnRedis;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.internal.alert.HeardAlerts;
import dev.headgate.testing.LogCapture;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

class EstimatesTest {
    private static final String BUDGET = "policies: { chat: { limit: { allow: 1000 tokens/month, warn-at: 80% } } }";
    private static final Call ANN = Call.to("chat", "ann");

    private final HeardAlerts alerts = new HeardAlerts();

    private static Cost tokens(long tokens) {
        return Cost.of("tokens", tokens);
    }

    private static Permit reserve(Limiter limiter, long tokens) {
        return limiter.tryAcquire(ANN.withEstimate(tokens(tokens)));
    }

    private static void assertReserved(Limiter limiter, Call call, long... reserved) {
        soon(() -> assertThat(
                        limiter.usage(call).stream().mapToLong(Usage::reserved).toArray())
                .containsExactly(reserved));
    }

    private static void assertHeldByRunningCalls(Permit refused) {
        assertThat(refused.retryAfter()).hasValue(ofSeconds(1));
        assertThat(refused.degraded()).isFalse();
        assertThat(refused.tightest().orElseThrow().explanation().orElseThrow()).contains("still running");
    }

    private static void assertSpent(Permit refused) {
        assertThat(refused.retryAfter().orElseThrow()).isGreaterThan(ofSeconds(1));
        assertThat(refused.tightest().orElseThrow().explanation()).isEmpty();
    }

    @OnBothStores
    void aCallThatOnlyReservationsKeepOutRetriesInASecondUnderEveryAlgorithm(Nodes nodes) {
        for (Algorithm algorithm : EnumSet.complementOf(EnumSet.of(Algorithm.LEAKY_BUCKET))) {
            Limit limit = Limit.parse("1000 tokens/300d").withAlgorithm(algorithm);
            Limiter limiter = nodes.start(
                    nodes.builder().policy(Policy.named("chat").limit(limit).build()));
            limiter.record(ANN.withCost(tokens(20)));
            Permit first = reserve(limiter, 450);
            Permit second = reserve(limiter, 450);
            assertThat(second.limits().get(0).reserved()).isEqualTo(900);

            assertHeldByRunningCalls(reserve(limiter, 980));
            assertHeldByRunningCalls(limiter.tryAcquire(ANN.withCost(tokens(81))));
            assertSpent(reserve(limiter, 981));
            assertThat(reserve(limiter, 1001).retryAfter()).isEmpty();

            first.settle(tokens(500));
            assertReserved(limiter, ANN, 450);
            second.close();
            assertReserved(limiter, ANN, 0);
            assertUsed(limiter, ANN, 970);
            assertSpent(reserve(limiter, 31));
            second.settle(tokens(10));
            assertUsed(limiter, ANN, 530);
        }
    }

    @OnRedis
    void anotherNodeSeesTheReservationsAlsoOfAKeyThatIsBusy(Nodes nodes) {
        String rules = "policies: { chat: { limit: 100000 tokens/month } }";
        Limiter one = nodes.start(rules);
        Limiter other = nodes.start(rules);
        List<Permit> running =
                Stream.generate(() -> reserve(one, 100)).limit(1000).toList();
        assertThat(running).allMatch(Permit::granted);

        assertHeldByRunningCalls(other.tryAcquire(ANN.withCost(tokens(100_000))));
        assertReserved(other, ANN, 100_000);
        running.forEach(permit -> permit.settle(tokens(1)));
        assertReserved(other, ANN, 0);
        assertUsed(other, ANN, 1000);
    }

    @OnBothStores
    void whatIsReservedAndWhatIsNot(Nodes nodes) throws Exception {
        Limiter limiter = nodes.start("""
                policies:
                  read: { key: principal, cost: { tokens: attribute:n, requests: attribute:n }, limits: { t: 100 tokens/month, r: 100/month } }
                  fixed: { cost: { tokens: 5 }, limit: 100 tokens/month }
                  login: { limit: 100/month, count-only: 401 }
                  refunding: { limit: 100/month, refund-on: 5xx }
                """);
        Call fixed = Call.to("fixed", "ann");

        assertThat(limiter.tryAcquire(Call.to("read", caller("principal", "ann", "attribute:n", 7)))
                        .limits())
                .extracting(Usage::reserved)
                .containsExactly(7L, 0L);
        assertThat(limiter.tryAcquire(fixed).limits().get(0).reserved()).isZero();
        assertThat(limiter.tryAcquire(fixed.withCost(tokens(9))).limits().get(0).reserved())
                .isZero();
        assertThat(limiter.tryAcquire("refunding", "ann").limits().get(0).reserved())
                .isZero();
        long atGate = limiter.gate(fixed)
                .withCost(tokens(9))
                .call(attempt -> attempt.permit().limits().get(0).reserved());
        assertThat(atGate).isEqualTo(9);
        assertReserved(limiter, fixed, 0);

        Permit login = limiter.tryAcquire("login", "ann");
        assertReserved(limiter, Call.to("login", "ann"), 1);
        login.finish(401);
        assertReserved(limiter, Call.to("login", "ann"), 0);
        assertUsed(limiter, Call.to("login", "ann"), 1);
    }

    @OnBothStores
    void anEstimateAndACostKeepTheirOwnUnitsInEitherOrder(Nodes nodes) {
        Limiter limiter = nodes.start("policies: { chat: { limits: { t: 100 tokens/month, r: 100/month } } }");
        Cost cost = Cost.of("requests", 2).and("tokens", 50);

        for (Call call : List.of(
                ANN.withCost(cost).withEstimate(tokens(9)),
                ANN.withEstimate(tokens(9)).withCost(cost))) {
            Permit permit = limiter.tryAcquire(call);
            assertThat(permit.limits()).extracting(Usage::used).containsExactly(9L, 2L);
            assertThat(permit.limits()).extracting(Usage::reserved).containsExactly(9L, 0L);
            limiter.reset(ANN);
        }
    }

    @OnManualClock
    void aReservationThatNobodyEndsCountsAsSpentAfterFifteenMinutes(Nodes nodes) {
        Limiter limiter = nodes.start(BUDGET);
        Permit lost = reserve(limiter, 900);

        nodes.time.advance(ofMinutes(15).minusMillis(1));
        assertHeldByRunningCalls(reserve(limiter, 200));
        nodes.time.advance(Duration.ofMillis(1));
        assertSpent(reserve(limiter, 200));
        lost.settle(tokens(100));
        assertUsed(limiter, ANN, 100);
    }

    @OnManualClock
    void aReservationOfTheLastWindowDoesNotMakeThisOneLookReserved(Nodes nodes) {
        Limiter limiter = nodes.start(BUDGET);
        nodes.advanceTo("2027-01-31T23:59:00Z");
        reserve(limiter, 900);
        nodes.advanceTo("2027-02-01T00:00:00Z");
        limiter.record(ANN.withCost(tokens(900)));

        assertSpent(reserve(limiter, 200));
    }

    @OnManualClock
    void aQueueWaitsForReservationsAndGivesUpOnceTheyAreSpent(Nodes nodes) {
        Limiter limiter = nodes.start("policies: { chat: { limit: 1000 tokens/month, queue: { max-wait: 500ms } } }");
        Permit running = reserve(limiter, 900);
        CompletableFuture<Permit> first = limiter.acquireAsync(ANN.withEstimate(tokens(600)));
        CompletableFuture<Permit> second = limiter.acquireAsync(ANN.withEstimate(tokens(350)));
        assertThat(List.of(first, second)).noneMatch(CompletableFuture::isDone);

        running.settle(tokens(100));
        assertThat(first).isCompletedWithValueMatching(Permit::granted);
        assertThat(second).isNotDone();
        first.join().close();
        assertSpent(second.getNow(null));
    }

    @OnBothStores
    void alertsGoByWhatIsSpent(Nodes nodes) {
        Limiter limiter = nodes.start(nodes.builder(BUDGET).listener(alerts));
        Permit givenBack = reserve(limiter, 900);
        assertThat(givenBack.limits().get(0).warning()).isFalse();
        assertHeldByRunningCalls(reserve(limiter, 900));
        givenBack.settle(tokens(10));
        assertUsed(limiter, ANN, 10);

        reserve(limiter, 900).settle(tokens(850));

        alerts.await("warning 860 of 1000");
    }

    @OnManualClock
    void anAlertWaitsASecondAfterAnUnsettledClose(Nodes nodes) {
        Limiter limiter = nodes.start(nodes.builder(BUDGET).listener(alerts));
        Permit settledLate = reserve(limiter, 900);
        settledLate.close();
        assertThat(granted(limiter, ANN.withCost(tokens(1)), 1)).isOne();
        assertSpent(reserve(limiter, 500));
        nodes.time.advance(Duration.ofMillis(999));
        settledLate.settle(tokens(9));
        nodes.time.advance(ofSeconds(5));

        reserve(limiter, 800).close();
        assertSpent(reserve(limiter, 500));
        nodes.time.advance(ofSeconds(1));

        alerts.await("warning 810 of 1000", "exhausted 810 of 1000");
    }

    @OnManualClock
    void theFirstSettlementOfAFinalCostNamesWithEstimate(Nodes nodes) {
        Limiter limiter = nodes.start(BUDGET);
        try (LogCapture log = new LogCapture()) {
            reserve(limiter, 10).settle(tokens(5));
            limiter.tryAcquire(ANN).settle(tokens(5));
            assertThat(log.lines()).isEmpty();

            limiter.tryAcquire(ANN.withCost(tokens(10))).settle(tokens(5));
            limiter.tryAcquire(ANN.withCost(tokens(10))).settle(tokens(5));
            assertThat(log.lines()).singleElement().asString().contains("withEstimate");
        }
    }

    @OnManualClock
    void aPriceInFloatingPointIsRoundedUpToTheMillionthOnceItsNoiseIsGone(Nodes nodes) {
        Limiter limiter =
                nodes.start("policies: { chat: { cost: { usd: attribute:price }, limit: 1000000 usd/month } }");
        Function<Number, Long> charged = price -> limiter.tryAcquire(
                        Call.to("chat", caller("principal", UUID.randomUUID().toString(), "attribute:price", price)))
                .limits()
                .get(0)
                .used();

        assertThat(Stream.of(0.1 + 0.2, 1.5e-7, 333 * 2.5e-6, 0.1f + 0.2f, 0.0, Double.MIN_VALUE)
                        .map(charged))
                .containsExactly(300_000L, 1L, 833L, 300_000L, 0L, 1L);
        for (int tokens = 1; tokens <= 1000; tokens++) {
            assertThat(charged.apply(tokens * 3e-6)).isEqualTo(3L * tokens);
        }
        for (Number wrong : List.of(Double.NaN, Double.POSITIVE_INFINITY, -1e-9, 1e300, new BigDecimal("1e-7"))) {
            assertThatThrownBy(() -> charged.apply(wrong)).isInstanceOf(InvalidCostException.class);
        }
    }
}
