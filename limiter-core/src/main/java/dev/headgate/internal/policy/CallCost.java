package dev.headgate.internal.policy;

import dev.headgate.Policy;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Quantities;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a call costs one caller under one policy as it is granted, whether or not their plan limits that.
 *
 * @param source where the key came from
 * @param estimated the units in which the cost may still come back
 */
public record CallCost(
        Policy policy,
        String source,
        Identity who,
        @Nullable String plan,
        Quantities cost,
        Set<String> estimated) {
    /** Adds this to a call's costs. As of two charges to one counter, of two costs to one caller the larger stays. */
    void addTo(List<CallCost> costs) {
        for (int i = 0; i < costs.size(); i++) {
            CallCost other = costs.get(i);
            if (other.policy.name().equals(policy.name())
                    && other.source.equals(source)
                    && other.who.key().equals(who.key())) {
                Predicate<String> larger = unit -> cost.stored(unit) > other.cost.stored(unit);
                Set<String> both = new HashSet<>(other.estimated);
                both.removeIf(larger);
                estimated.stream().filter(larger).forEach(both::add);
                costs.set(i, new CallCost(policy, source, who, other.plan, other.cost.with(cost, larger), both));
                return;
            }
        }
        costs.add(this);
    }
}
