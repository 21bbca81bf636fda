package dev.headgate.internal.api;

import dev.headgate.internal.http.Route;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.model.Source;
import dev.headgate.internal.text.Spelling;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Who takes turns in a policy's queues, and how large each one's share is.
 *
 * @param weights by the name of a plan in lower case
 */
public record Tenants(@Nullable KeyExpression source, Map<String, Integer> weights) {
    public static final Tenants NONE = new Tenants(null, Map.of());

    private static final int MAX_WEIGHT = 1_000;

    public Tenants readFrom(String expression) {
        KeyExpression tenant = KeyExpression.parse(expression);
        if (tenant.alternatives().get(0).get(0).kind() == Source.Kind.GLOBAL) {
            throw new IllegalArgumentException(
                    "under \"global\" all calls are one tenant; write a source such as principal");
        }
        return new Tenants(tenant, weights);
    }

    public Tenants weighing(String plan, int weight) {
        if (weight < 1 || weight > MAX_WEIGHT) {
            throw new IllegalArgumentException("a weight must be from 1 to " + MAX_WEIGHT + ", not " + weight);
        }
        Map<String, Integer> all = new TreeMap<>(weights);
        if (all.put(Spelling.checkName("plan", plan).toLowerCase(Locale.ROOT), weight) != null) {
            throw new IllegalArgumentException("the weight of " + Spelling.quote(plan) + " is given twice");
        }
        return new Tenants(source, Collections.unmodifiableMap(all));
    }

    public int weightOf(@Nullable String plan) {
        return plan == null ? 1 : weights.getOrDefault(plan.toLowerCase(Locale.ROOT), 1);
    }

    void check(PlanTable plans, List<Route> routes) {
        if (source != null) {
            source.checkPathVariables(routes);
        }
        for (String plan : weights.keySet()) {
            if (plans.find(plan) == null) {
                throw PlanTable.noSuchPlan(plans.byName(), plan);
            }
        }
    }
}
