package dev.headgate.internal.api;

import dev.headgate.Limit;
import dev.headgate.Plan;
import dev.headgate.internal.http.Route;
import dev.headgate.internal.model.BillingDays;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.text.Numbers;
import dev.headgate.internal.text.Spelling;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A policy's plans and customers, and where a caller's plan and billing day are read from.
 *
 * <p>Every override fits the limit that it replaces, and every customer's plan exists. A customer's key may be a
 * secret, so none is put into a message.
 */
public final class PlanTable {
    private final Map<String, Plan> byName;
    private final Map<String, Plan> byLowerCase;
    private final Map<String, Plan> customers;
    private final @Nullable KeyExpression source;
    private final int billingDay;
    private final @Nullable KeyExpression billingDaySource;

    private PlanTable(Builder builder) {
        Map<String, Plan> named = new LinkedHashMap<>();
        builder.plans.values().forEach(plan -> named.put(plan.name().orElseThrow(), plan));
        this.byName = Collections.unmodifiableMap(named);
        this.byLowerCase = Map.copyOf(builder.plans);
        this.customers = Collections.unmodifiableMap(new LinkedHashMap<>(builder.customers));
        this.source = builder.source;
        this.billingDay = builder.billingDay;
        this.billingDaySource = builder.billingDaySource;
    }

    public Map<String, Plan> byName() {
        return byName;
    }

    public @Nullable Plan find(String name) {
        return byLowerCase.get(name.toLowerCase(Locale.ROOT));
    }

    public Map<String, Plan> customers() {
        return customers;
    }

    public @Nullable KeyExpression source() {
        return source;
    }

    public int billingDay() {
        return billingDay;
    }

    public @Nullable KeyExpression billingDaySource() {
        return billingDaySource;
    }

    /** The fault of a customer whose plan is none of these. */
    public static IllegalArgumentException noSuchPlan(Map<String, Plan> plans, String name) {
        return new IllegalArgumentException("the policy has no "
                + (Spelling.isHarmless(name, plans.keySet()) ? "plan named " + Spelling.quote(name) : "such plan")
                + (plans.isEmpty() ? "; add it under \"plans\"" : Spelling.suggest(name, plans.keySet())));
    }

    /** Gathers the parts in any order. */
    public static final class Builder {
        private final Map<String, Plan> plans = new LinkedHashMap<>();
        private final Map<String, Plan> customers = new LinkedHashMap<>();
        private @Nullable KeyExpression source;
        private int billingDay = 1;
        private @Nullable KeyExpression billingDaySource;

        public void source(String expression) {
            source = KeyExpression.parseUnjoined("a plan", expression);
        }

        public void billingDay(String numberOrSource) {
            String text = Spelling.tidy(numberOrSource);
            boolean fixed = text.isEmpty() || Numbers.looksNumeric(text);
            KeyExpression from = fixed ? null : KeyExpression.parseNumeric("a billing day", text);
            billingDay = fixed ? BillingDays.parse(text) : 1;
            billingDaySource = from;
        }

        public void add(Plan plan) {
            String name = Spelling.checkName("plan", plan.name().orElse(""));
            if (plans.putIfAbsent(name.toLowerCase(Locale.ROOT), plan) != null) {
                throw new IllegalArgumentException(
                        "the plan " + Spelling.quote(name) + " is given twice; letter case does not tell plans apart");
            }
        }

        public void addCustomer(String key, Plan plan) {
            if (key.isBlank()) {
                throw new IllegalArgumentException("a customer's key cannot be blank");
            }
            if (customers.putIfAbsent(key, Objects.requireNonNull(plan, "plan")) != null) {
                throw new IllegalArgumentException("a customer is given twice");
            }
        }

        public PlanTable build(Map<String, Limit> limits, List<Route> routes) {
            PlanTable table = new PlanTable(this);
            table.byName.forEach((name, plan) -> check("the plan " + Spelling.quote(name), plan, limits));
            for (Plan plan : customers.values()) {
                String name = plan.name().orElse(null);
                if (name != null && table.find(name) == null) {
                    throw noSuchPlan(table.byName, name);
                }
                check("a customer's plan", plan, limits);
            }
            if (source != null) {
                source.checkPathVariables(routes);
            }
            if (billingDaySource != null) {
                billingDaySource.checkPathVariables(routes);
            }
            return table;
        }

        private static void check(String whose, Plan plan, Map<String, Limit> limits) {
            try {
                plan.limits().forEach((name, limit) -> LimitTable.checkOverride(limits, name, limit));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("in " + whose + ": " + e.getMessage(), e);
            }
        }
    }
}
