package dev.headgate.sample.gateway;

import dev.headgate.Cost;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;

/**
 * An entry of models.yaml. The prices are in dollars for a million tokens.
 *
 * @param tiers the same model at the prices of each {@code service_tier} that has its own
 */
record Model(String name, int quality, BigDecimal input, BigDecimal output, Map<String, Model> tiers) {
    static final String STANDARD_TIER = "default";

    boolean hasPricesFor(String tier) {
        return tier.equals(STANDARD_TIER) || tier.equals("auto") || tiers.containsKey(tier);
    }

    /** At the standard prices if the tier has none. */
    Model inTier(String tier) {
        return tiers.getOrDefault(tier, this);
    }

    /** Rounded up to the six decimals that the limiter counts. */
    BigDecimal price(long inputTokens, long outputTokens) {
        return input.multiply(BigDecimal.valueOf(inputTokens))
                .add(output.multiply(BigDecimal.valueOf(outputTokens)))
                .movePointLeft(6)
                .setScale(6, RoundingMode.UP);
    }

    Cost cost(long inputTokens, long outputTokens) {
        return Cost.of("tokens", inputTokens + outputTokens).and("usd", price(inputTokens, outputTokens));
    }
}
