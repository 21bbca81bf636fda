package dev.headgate.internal.api;

import dev.headgate.JoinedKey;
import dev.headgate.internal.model.CostRule;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.model.Refunds;
import dev.headgate.internal.model.Source;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    /** Why no request can be the customer with this key and what to do about it, or null if one can. */
    public @Nullable String whyNeverMatches(String customer) {
        List<Source> first = key.alternatives().get(0);
        if (first.size() > 1) {
            boolean whole = customer.split(" \\+ ", first.size()).length == first.size()
                    || JoinedKey.parts(customer).size() == first.size();
            return whole ? null : "the key joins " + first.size() + " values; write them all, as in \"acme + ann\"";
        }
        return switch (first.get(0).kind()) {
            case GLOBAL -> "a global key has no customers; take \"customers\" out";
            case IP ->
                customer.contains("/") && !customer.matches("([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}/\\d+")
                        ? "a customer is one address, not a range; list each address, or use \"exempt\""
                        : null;
            default -> null;
        };
    }
}
