package dev.headgate.internal.policy;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.granted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.InvalidCostException;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Permit;
import dev.headgate.Usage;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CostsTest {
    private static final String RULES = """
            policies:
              chat:
                cost: { tokens: attribute:estimate, usd: attribute:price }
                limits: { calls: 100/month, tokens: 1000 tokens/month, budget: 1 usd/month }
              priced: { cost: { usd: 0.1, requests: 2 }, limits: { calls: 100/month, budget: 0.3 usd/month } }
              vast: { limit: 1_000_000_000 usd/month }
            """;
    private static final Call ANN = Call.to("chat", "ann");

    private static Cost cost(long tokens, String usd) {
        return Cost.of("tokens", tokens).and("usd", new BigDecimal(usd));
    }

    private static Call supplying(String attribute, Object value) {
        return Call.to("chat", caller("principal", "ann", "attribute:" + attribute, value));
    }

    @OnBothStores
    void unitsAreChargedTogetherOrNotAtAll(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        assertThat(granted(limiter, ANN.withCost(cost(600, "0.25")), 2)).isOne();
        assertUsed(limiter, ANN, 1, 600, 250_000);

        Usage refusing =
                limiter.tryAcquire(ANN.withCost(cost(1, "0.750001"))).tightest().orElseThrow();
        assertThat(refusing.name()).isEqualTo("chat.budget");
        assertThat(granted(limiter, ANN.withCost(cost(400, "0.75")), 2)).isOne();
        assertUsed(limiter, ANN, 2, 1000, 1_000_000);
    }

    @OnBothStores
    void theTightestLimitIsTheOneWithTheFewestCallsLeft(Nodes nodes) {
        Permit permit = nodes.start(RULES).tryAcquire(ANN.withCost(cost(200, "0.01")));
        assertThat(permit.tightest().orElseThrow().name()).isEqualTo("chat.tokens");
        assertThat(permit.remaining()).isEqualTo(800);
    }

    @OnBothStores
    void moneyIsExact(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        assertThat(granted(limiter, Call.to("priced", "ann"), 4)).isEqualTo(3);
        assertUsed(limiter, Call.to("priced", "ann"), 6, 300_000);

        Call vast = Call.to("vast", "ann");
        limiter.tryAcquire(vast.withCost(Cost.of("usd", new BigDecimal("999999999.999998"))));
        assertThat(granted(limiter, vast.withCost(Cost.of("usd", new BigDecimal("0.000001"))), 3))
                .isEqualTo(2);
    }

    @OnBothStores
    void aSourceGivesTextANumberOrACost(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        for (Object ten : List.of(" 10 ", 10, 10L, 10.0, new BigDecimal("1e1"), Cost.of("tokens", 10))) {
            limiter.tryAcquire(supplying("estimate", ten));
        }
        limiter.tryAcquire(supplying("price", "0.0027"));
        limiter.tryAcquire(supplying("estimate", 500).withCost(Cost.of("tokens", 1)));
        assertUsed(limiter, ANN, 8, 61, 2700);
    }

    @OnBothStores
    void aBadCostFromASourceChargesNothing(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        List<Object> bad = List.of(
                "-1",
                -1,
                "1.5",
                1.5,
                "ten",
                "1e3",
                "0x10",
                "1,000",
                "9".repeat(19),
                "9".repeat(10_000),
                Long.MAX_VALUE,
                Double.NaN,
                Double.POSITIVE_INFINITY,
                new BigDecimal("1e999999999"),
                true);
        for (Object value : bad) {
            assertThatThrownBy(() -> limiter.tryAcquire(Call.to("priced", "ann").and(supplying("estimate", value))))
                    .isInstanceOf(InvalidCostException.class)
                    .hasMessage("The cost in tokens, read from attribute:estimate, must be a whole number from 0 to"
                            + " 1000000000000000.");
        }
        assertThatThrownBy(() -> limiter.tryAcquire(supplying("price", "0.30000000000000004")))
                .isInstanceOf(InvalidCostException.class)
                .hasMessageEndingWith("with at most six decimals.");
        assertUsed(limiter, ANN.and("priced", "ann"), 0, 0, 0, 0, 0);
    }

    @Test
    void aCostIsNeverRounded() {
        Map<String, Runnable> faults = Map.of(
                "cannot be negative", () -> Cost.of("tokens", -1),
                "must be a whole number", () -> Cost.of("tokens", new BigDecimal("1.5")),
                "cannot be more than 1000000000000000", () -> Cost.of("tokens", Long.MAX_VALUE),
                "cannot be more than 1000000000", () -> Cost.of("usd", 1_000_000_001),
                "more than six decimals", () -> Cost.of("usd", new BigDecimal("0.0000001")),
                "did you mean \"tokens\"?", () -> Cost.of("tokns", 1),
                "is given twice", () -> Cost.of("tokens", 1).and("Token", 2));
        faults.forEach((message, fault) ->
                assertThatIllegalArgumentException().isThrownBy(fault::run).withMessageEndingWith(message));
    }

    @OnBothStores
    void aCostThatIsNotKnownYetPassesWhileAnythingIsLeft(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        limiter.tryAcquire(ANN).settle(Cost.of("tokens", 999));
        assertUsed(limiter, ANN, 1, 999, 0);
        limiter.tryAcquire(ANN).settle(Cost.of("tokens", 1));
        assertUsed(limiter, ANN, 2, 1000, 0);
        assertThat(granted(limiter, ANN, 1)).isZero();
    }
}
