package dev.headgate.internal.engine;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static dev.headgate.Nodes.used;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Nodes.OnRedis;
import dev.headgate.Usage;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AccountsTest {
    private static final String RULES = """
            policies:
              chat:
                limits: { calls: 100/month, tokens: 1000 tokens/month, streams: 2 concurrent }
                plans:
                  weekly: { calls: 10/week }
                  staff: unlimited
              images: { limit: 10 images/month }
            """;
    private static final Call ANN = Call.to("chat", "ann");

    @OnBothStores
    void readingUsageChargesNothing(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        granted(limiter, ANN.withCost(Cost.of("tokens", 300)), 2);
        for (int i = 0; i < 3; i++) {
            soon(() -> assertThat(limiter.usage("chat", "ann"))
                    .extracting(Usage::name, Usage::quota, Usage::used, Usage::remaining)
                    .containsExactly(
                            tuple("chat.calls", 100L, 2L, 98L),
                            tuple("chat.tokens", 1000L, 600L, 400L),
                            tuple("chat.streams", 2L, 0L, 2L)));
        }
        assertThat(limiter.usage(ANN.withPlan("staff"))).isEmpty();
    }

    @OnBothStores
    void aResetClearsOneCallerOnEveryPlan(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        limiter.record(ANN.and("chat", "bob").withCost(Cost.of("requests", 100)));
        assertThat(granted(limiter, ANN, 1)).isZero();
        assertThat(granted(limiter, ANN.withPlan("weekly"), 11)).isEqualTo(10);
        limiter.reset("chat", "ann");
        assertThat(granted(limiter, ANN, 1)).isOne();
        assertUsed(limiter, ANN.withPlan("weekly"), 0, 0, 0);
        assertUsed(limiter, Call.to("chat", "bob"), 100, 0, 0);
    }

    @OnRedis
    void anotherNodeSeesAResetAndAGrant(Nodes nodes) {
        Limiter serving = nodes.start(RULES);
        Limiter console = nodes.start(RULES);
        Call image = Call.to("images", "ann").withCost(Cost.of("images", 1));
        assertThat(granted(serving, image, 50)).isEqualTo(10);
        console.reset("images", "ann");
        soon(() -> assertThat(granted(serving, image, 1)).isOne());
        assertThat(granted(serving, image, 50)).isEqualTo(9);
        console.grant("images", "ann", Cost.of("images", 3));
        soon(() -> assertThat(granted(serving, image, 1)).isOne());
        assertThat(granted(serving, image, 50)).isEqualTo(2);
    }

    @OnBothStores
    void aGrantAddsToWhatIsLeftInItsUnits(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        granted(limiter, ANN.withCost(Cost.of("tokens", 600)), 2);
        limiter.grant("chat", "ann", Cost.of("tokens", 2000));
        assertThat(limiter.usage(ANN).subList(0, 2))
                .extracting(Usage::remaining)
                .containsExactly(99L, 2400L);
        assertThat(granted(limiter, ANN.withCost(Cost.of("tokens", 1200)), 3)).isEqualTo(2);
    }

    @OnManualClock
    void aGrantEndsWithItsWindow(Nodes nodes) {
        for (String algorithm : List.of("token-bucket", "fixed-window", "sliding-log", "sliding-window")) {
            Limiter limiter =
                    nodes.start("policies: { chat: { limit: { allow: 10/min, algorithm: %s } } }".formatted(algorithm));
            Call both = ANN.and("chat", "bob");
            limiter.grant(both.withCost(Cost.of("requests", 5)));
            assertThat(granted(limiter, Call.to("chat", "bob"), 20))
                    .as(algorithm)
                    .isEqualTo(15);
            nodes.time.advance(Duration.ofMinutes(2));
            assertThat(granted(limiter, ANN, 20)).as(algorithm).isEqualTo(10);
        }
    }

    @OnBothStores
    void recordedUseIsNeverRefusedAndTakesNoRequestOrSlot(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        limiter.record("chat", "ann", Cost.of("tokens", 900));
        limiter.record("chat", "ann", Cost.of("tokens", 900).and("images", 1));
        assertThat(used(limiter, ANN))
                .containsOnly(entry("chat.calls", 0L), entry("chat.tokens", 1800L), entry("chat.streams", 0L));
        assertThat(granted(limiter, ANN, 1)).isZero();
    }

    @OnBothStores
    void theLargestDebtsDoNotWrapAround(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        for (int i = 0; i < (nodes.redis == null ? 10_000 : 20); i++) {
            limiter.record("chat", "ann", Cost.of("tokens", 1_000_000_000_000_000L));
        }
        assertThat(used(limiter, ANN).get("chat.tokens")).isGreaterThan(1_000_000_000_000_000L);
        assertThat(granted(limiter, ANN, 1)).isZero();
    }

    @OnBothStores
    void aMistakeChangesNoCounter(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Cost tokens = Cost.of("tokens", 5);
        limiter.record(ANN.withCost(tokens));
        Map<String, Runnable> mistakes = Map.of(
                "the call to \"chat\" needs a cost", () -> limiter.grant(ANN),
                "the call to \"images\" needs a cost",
                        () -> limiter.record(ANN.withCost(tokens).and("images", "ann")),
                "no limit counts the unit \"eur\"", () -> limiter.record(ANN.withCost(tokens.and("eur", 1))),
                "no limit of the call to chat counts \"images\"",
                        () -> limiter.grant(ANN.withCost(tokens.and("images", 1))),
                "unknown policy \"caht\"", () -> limiter.reset(ANN.and("caht", "ann")));
        mistakes.forEach((message, mistake) ->
                assertThatIllegalArgumentException().isThrownBy(mistake::run).withMessageStartingWith(message));
        assertUsed(limiter, ANN, 0, 5, 0);
    }

    @Test
    void inAnOutageAResetOrGrantFailsAndRecordedUseArrivesLater() throws IOException {
        try (RedisServer redis = RedisServer.start();
                Nodes nodes = new Nodes(redis)) {
            Limiter limiter = nodes.start(
                    nodes.builder(RULES).timeSource(InstantSource.system()).redisTimeout(Duration.ofMillis(500)));
            redis.kill();
            assertThatIllegalStateException()
                    .isThrownBy(() -> limiter.reset(ANN))
                    .withMessageStartingWith("Redis did not confirm the reset");
            assertThatIllegalStateException()
                    .isThrownBy(() -> limiter.grant("chat", "ann", Cost.of("tokens", 5)))
                    .withMessageStartingWith("Redis did not confirm the grant");
            limiter.record("chat", "ann", Cost.of("tokens", 70));
            redis.restart();
            assertUsed(nodes.start(RULES), ANN, 0, 70, 0);
        }
    }
}
