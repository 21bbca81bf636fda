package dev.headgate.internal.api;

import dev.headgate.Limit;
import dev.headgate.internal.http.Route;
import dev.headgate.internal.model.CostRule;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.text.Spelling;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** The limits and costs of a policy that is being built, and what must hold between them. */
public final class LimitTable {
    static final int MAX_LIMITS = 32;

    private final String policy;
    private final Map<String, Limit> limits = new LinkedHashMap<>();
    private final Map<String, CostRule> costs = new LinkedHashMap<>();

    public LimitTable(String policy) {
        this.policy = policy;
    }

    public void add(String name, Limit limit) {
        Objects.requireNonNull(limit, "limit");
        if (!limits.isEmpty() && (name.isEmpty() || limits.containsKey(""))) {
            throw new IllegalArgumentException("a policy with several limits needs a name for each");
        }
        if (limits.containsKey(name)) {
            throw new IllegalArgumentException("the limit " + Spelling.quote(name) + " is given twice");
        }
        if (limits.size() == MAX_LIMITS) {
            throw new IllegalArgumentException("a policy cannot have more than " + MAX_LIMITS + " limits");
        }
        limits.put(name, limit);
    }

    public void addCost(String unit, String numberOrSource) {
        String canonical = Units.canonical(unit);
        if (costs.putIfAbsent(canonical, CostRule.parse(canonical, numberOrSource)) != null) {
            throw new IllegalArgumentException("the cost in " + canonical + " is given twice");
        }
    }

    public Map<String, Limit> limits() {
        return Collections.unmodifiableMap(new LinkedHashMap<>(limits));
    }

    public Map<String, CostRule> costs() {
        return Collections.unmodifiableMap(new LinkedHashMap<>(costs));
    }

    /** Throws if there is no limit, or a cost that could never be read or charged. */
    public void check(List<Route> routes) {
        if (limits.isEmpty()) {
            throw new IllegalArgumentException(
                    "the policy " + Spelling.quote(policy) + " has no limit; give it one, such as 100/min");
        }
        costs.forEach((unit, cost) -> {
            checkCounted(unit);
            if (cost.source() != null) {
                cost.source().checkPathVariables(routes);
            }
        });
    }

    /** An unlimited limit stands for any unit, since a plan may override it. */
    private void checkCounted(String unit) {
        Set<String> counted = new TreeSet<>();
        limits.values().forEach(limit -> counted.add(limit.isUnlimited() ? unit : limit.unit()));
        if (!counted.contains(unit)) {
            throw new IllegalArgumentException("no limit of the policy " + Spelling.quote(policy) + " counts "
                    + Spelling.quote(unit) + Spelling.suggest(unit, counted));
        }
    }

    /** Throws unless the policy has a limit of this name, which counts the same thing as its override. */
    public static void checkOverride(Map<String, Limit> limits, String name, Limit override) {
        Limit base = limits.get(name);
        if (base == null) {
            throw new IllegalArgumentException(noSuchLimit(limits, name));
        }
        if (!base.isUnlimited() && !override.isUnlimited() && !counts(base).equals(counts(override))) {
            throw new IllegalArgumentException(Spelling.quote(override.toString()) + " counts " + counts(override)
                    + ", but the limit that it overrides counts " + counts(base) + "; write it like "
                    + Spelling.quote(base.toString()));
        }
    }

    /** The message for an override whose name is none of these limits'. */
    public static String noSuchLimit(Map<String, Limit> limits, String name) {
        return "the policy has no limit named " + Spelling.quote(name)
                + (limits.containsKey("")
                        ? "; its only limit has the empty name"
                        : Spelling.suggest(name, limits.keySet()));
    }

    private static String counts(Limit limit) {
        return limit.isConcurrent() ? "concurrent calls" : limit.unit();
    }
}
