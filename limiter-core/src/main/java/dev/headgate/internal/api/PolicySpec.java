package dev.headgate.internal.api;

import dev.headgate.internal.model.CostRule;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.model.Refunds;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The parts of a policy that its public methods do not give.
 *
 * @param costs those that were set, by canonical unit
 */
public record PolicySpec(KeyExpression key, Map<String, CostRule> costs, PlanTable plans, Refunds refunds) {
    /** Throws if any source names a resolver that is not one of these. */
    public void checkResolvers(Set<String> registered) {
        expressions().forEach(sources -> sources.checkResolvers(registered));
    }

    /** All that the key, the plan, the billing day and the costs read. */
    public Stream<KeyExpression> expressions() {
        return Stream.concat(
                        Stream.of(key, plans.source(), plans.billingDaySource()),
                        costs.values().stream().map(CostRule::source))
                .filter(Objects::nonNull);
    }
}
