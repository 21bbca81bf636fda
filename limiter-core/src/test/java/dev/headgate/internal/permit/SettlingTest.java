package dev.headgate.internal.permit;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.atOnce;
import static dev.headgate.Nodes.granted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Nodes.OnRedis;
import dev.headgate.Permit;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

class SettlingTest {
    private static final String RULES = """
            policies:
              chat:
                limits: { calls: 100/month, tokens: 1000 tokens/month, budget: 10 usd/month }
                refund-on: [5xx, 408]
              team: { limit: 5000 tokens/month }
              login: { limit: { allow: 5/15m, algorithm: sliding-log }, count-only: [401, 403] }
              busy: { limit: 10_000_000 tokens/month }
            """;
    private static final Call ANN = Call.to("chat", "ann");
    private static final Call ESTIMATE = ANN.withCost(Cost.of("tokens", 900).and("usd", 2));

    private static Cost tokens(long tokens) {
        return Cost.of("tokens", tokens);
    }

    @OnBothStores
    void aSettlementReplacesTheEstimateInTheUnitsThatItNames(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call both = ESTIMATE.and(Call.to("team", "red").withCost(tokens(100)));
        Permit permit = limiter.tryAcquire(both);
        permit.close();
        permit.settle(tokens(412));
        assertUsed(limiter, both, 1, 412, 2_000_000, 412);
    }

    @OnBothStores
    void aRefundGivesEverythingBack(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        limiter.tryAcquire(ANN.withCost(tokens(50)));
        limiter.tryAcquire(ESTIMATE).refund();
        assertUsed(limiter, ANN, 1, 50, 0);
    }

    @OnBothStores
    void onlyTheFirstSettlementOrRefundCounts(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Permit settled = limiter.tryAcquire(ESTIMATE);
        settled.settle(tokens(50));
        settled.settle(tokens(10).and("usd", 0));
        settled.settle(tokens(5000));
        settled.refund();
        assertUsed(limiter, ANN, 1, 50, 2_000_000);

        Permit refunded = limiter.tryAcquire(ESTIMATE);
        assertThat(refunded.granted()).isTrue();
        refunded.refund();
        refunded.refund();
        refunded.settle(tokens(5000));
        refunded.finish(500);
        assertUsed(limiter, ANN, 1, 50, 2_000_000);
    }

    @OnBothStores
    void threadsThatRaceToRefundGiveBackOnce(Nodes nodes) throws Exception {
        Limiter limiter = nodes.start(RULES);
        limiter.tryAcquire(ANN.withCost(tokens(500)));
        List<Permit> permits = IntStream.range(0, 50)
                .mapToObj(i -> limiter.tryAcquire(ANN.withCost(tokens(10))))
                .toList();
        atOnce(8, i -> {
            permits.forEach(i % 2 == 0 ? Permit::refund : permit -> permit.finish(503));
            return i;
        });
        assertUsed(limiter, ANN, 1, 500, 0);
    }

    @OnBothStores
    void aRefusalHasNothingToSettle(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        limiter.tryAcquire(ESTIMATE);
        limiter.tryAcquire(ESTIMATE).refund();
        limiter.tryAcquire(ESTIMATE).settle(tokens(5000));
        limiter.tryAcquire(ESTIMATE).finish(500);
        assertUsed(limiter, ANN, 1, 900, 2_000_000);
    }

    @OnBothStores
    void aSettlementInAnUnknownUnitChangesNothingAndCanBeMadeAgain(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Permit permit = limiter.tryAcquire(ESTIMATE);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> permit.settle(tokens(1).and("eur", 1)));
        assertUsed(limiter, ANN, 1, 900, 2_000_000);
        permit.settle(tokens(2));
        assertUsed(limiter, ANN, 1, 2, 2_000_000);
    }

    @OnBothStores
    void anOverrunBecomesDebt(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        limiter.tryAcquire(ESTIMATE).settle(tokens(1500).and("usd", 1));
        assertUsed(limiter, ANN, 1, 1500, 1_000_000);
        Permit next = limiter.tryAcquire(ANN.withCost(tokens(0)));
        assertThat(next.granted()).isFalse();
        assertThat(next.remaining()).isZero();
    }

    @OnManualClock
    void aBucketPaysOffItsDebtBeforeItGrantsAgain(Nodes nodes) {
        Limiter limiter = nodes.start("policies: { chat: { limit: 600 tokens/min } }");
        limiter.tryAcquire(ANN.withCost(tokens(100))).settle(tokens(1800));
        assertThat(limiter.tryAcquire(ANN.withCost(tokens(10))).retryAfter()).hasValue(Duration.ofSeconds(121));
    }

    @OnManualClock
    void aLateRefundDoesNotLet1800ThroughALimitOf1000(Nodes nodes) {
        for (String algorithm : List.of("token-bucket", "fixed-window", "sliding-log", "sliding-window")) {
            Limiter limiter = nodes.start(
                    "policies: { chat: { limit: { allow: 1000 tokens/min, algorithm: %s } } }".formatted(algorithm));
            Permit early = limiter.tryAcquire(ANN.withCost(tokens(900)));
            nodes.time.advance(Duration.ofMinutes(2));
            assertThat(granted(limiter, ANN.withCost(tokens(1000)), 1)).isOne();
            early.settle(tokens(100));
            assertThat(granted(limiter, ANN.withCost(tokens(1)), 1))
                    .as(algorithm)
                    .isZero();
        }
    }

    @OnManualClock
    void aLateOverrunIsChargedToTheWindowThatHasBegun(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Permit permit = limiter.tryAcquire(ESTIMATE);
        nodes.advanceTo("2027-02-01T00:00:00Z");
        permit.settle(tokens(950).and("usd", 0));
        assertUsed(limiter, ANN, 0, 50, 0);
    }

    @OnBothStores
    void aRefundFromBeforeAResetIsDropped(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Permit early = limiter.tryAcquire(ESTIMATE);
        limiter.reset(ANN);
        limiter.tryAcquire(ANN.withCost(tokens(1000)));
        early.refund();
        assertUsed(limiter, ANN, 1, 1000, 0);
    }

    @OnBothStores
    void aBusyKeysSettlementsAddUpExactly(Nodes nodes) throws Exception {
        Limiter limiter = nodes.start(RULES);
        Call busy = Call.to("busy", "ann").withCost(tokens(10));
        atOnce(4, thread -> {
            for (int i = 0; i < 600; i++) {
                limiter.tryAcquire(busy).settle(tokens(i % 3 * 8L));
            }
            return thread;
        });
        assertUsed(limiter, busy, 4 * 600 * 8);
    }

    @OnRedis
    void aSettlementJustBeforeCloseReachesRedis(Nodes nodes) {
        Limiter leaving = nodes.start(RULES);
        leaving.tryAcquire(ESTIMATE).settle(tokens(412));
        leaving.close();
        assertUsed(nodes.start(RULES), ANN, 1, 412, 2_000_000);
    }

    @OnBothStores
    void aStatusRefundsOnlyThePoliciesThatSaySo(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call both = ANN.and("team", "red").withCost(tokens(100));
        for (int status : new int[] {200, 408, 429, 500, 599}) {
            Permit permit = limiter.tryAcquire(both);
            permit.finish(status);
            permit.finish(500);
        }
        assertUsed(limiter, both, 2, 200, 0, 500);
    }

    @OnBothStores
    void aStatusLeavesWhatWasSettledAndASettlementCanFollowAStatus(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Permit broken = limiter.tryAcquire(ESTIMATE);
        broken.settle(tokens(30));
        broken.finish(502);
        assertUsed(limiter, ANN, 0, 30, 0);

        Permit streamed = limiter.tryAcquire(ESTIMATE);
        streamed.finish(200);
        streamed.settle(tokens(5));
        assertUsed(limiter, ANN, 1, 35, 2_000_000);
    }

    @OnBothStores
    void thirtyWrongPasswordsAtOnceGetFiveTries(Nodes nodes) throws Exception {
        Limiter limiter = nodes.start(RULES);
        Call login = Call.to("login", "ann");
        for (int i = 0; i < 10; i++) {
            limiter.tryAcquire(login).finish(200);
            assertUsed(limiter, login, 0);
        }
        List<Boolean> tries = atOnce(30, i -> {
            Permit permit = limiter.tryAcquire(login);
            permit.finish(permit.granted() ? 401 : 429);
            return permit.granted();
        });
        assertThat(Collections.frequency(tries, true)).isEqualTo(5);
        assertUsed(limiter, login, 5);
    }
}
