package dev.headgate;

import dev.headgate.internal.model.BillingDays;
import dev.headgate.internal.text.Spelling;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What a customer has bought: a plan's name, limits that override a policy's by name, and a billing day.
 *
 * <pre>{@code
 * Plan.named("pro").withLimit("daily", "10k/day").withBillingDay(15);
 * }</pre>
 *
 * <p>An override takes from the limit that it replaces what it leaves unsaid, such as the warning and the algorithm. A
 * plan is an immutable value.
 */
public final class Plan {
    private static final Plan STANDARD = new Plan(null, Map.of(), OptionalInt.empty());

    private final @Nullable String name;
    private final Map<String, Limit> limits;
    private final OptionalInt billingDay;

    private Plan(@Nullable String name, Map<String, Limit> limits, OptionalInt billingDay) {
        this.name = name;
        this.limits = limits;
        this.billingDay = billingDay;
    }

    /**
     * The plan of this name. A policy that has no such plan applies its own limits.
     *
     * @throws IllegalArgumentException if the name is blank
     */
    public static Plan named(String name) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("the name of a plan cannot be blank; for none, use Plan.standard()");
        }
        return new Plan(name.strip(), Map.of(), OptionalInt.empty());
    }

    /** No plan: the policy's own limits. */
    public static Plan standard() {
        return STANDARD;
    }

    /** This plan, with a limit in the place of the policy's of this name. A single unnamed limit has the empty name. */
    public Plan withLimit(String limitName, Limit limit) {
        Map<String, Limit> changed = new LinkedHashMap<>(limits);
        changed.put(Objects.requireNonNull(limitName, "limitName"), Objects.requireNonNull(limit, "limit"));
        return new Plan(name, Collections.unmodifiableMap(changed), billingDay);
    }

    /** As {@link #withLimit(String, Limit)}, with the limit as {@link Limit#parse} reads it. */
    public Plan withLimit(String limitName, String limit) {
        return withLimit(limitName, Limit.parse(limit));
    }

    /** This plan, with monthly windows that begin on this day, 1 to 31, or on the last day of a shorter month. */
    public Plan withBillingDay(int day) {
        return new Plan(name, limits, OptionalInt.of(BillingDays.check(day)));
    }

    /** The name, which {@link #standard()} lacks. */
    public Optional<String> name() {
        return Optional.ofNullable(name);
    }

    /** The overrides, by the name of the limit that each replaces. */
    public Map<String, Limit> limits() {
        return limits;
    }

    /** The day on which monthly windows begin, if the plan sets one. */
    public OptionalInt billingDay() {
        return billingDay;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Plan that
                && Objects.equals(name, that.name)
                && limits.equals(that.limits)
                && billingDay.equals(that.billingDay);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, limits, billingDay);
    }

    @Override
    public String toString() {
        return (name == null ? "the standard plan" : "the plan " + Spelling.quote(name))
                + (limits.isEmpty() ? "" : " " + limits)
                + (billingDay.isPresent() ? " billed on day " + billingDay.getAsInt() : "");
    }
}
