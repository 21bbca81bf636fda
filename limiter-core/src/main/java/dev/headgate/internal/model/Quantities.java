package dev.headgate.internal.model;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Stored quantities by canonical unit: what a {@code Cost} wraps. */
public record Quantities(Map<String, Long> byUnit) {
    /** What {@link #stored} answers for a unit that is not named. */
    public static final long UNSTATED = -1;

    public static final Quantities NONE = new Quantities(Map.of());

    /** These, and so much of a unit that they do not name yet. */
    public Quantities and(String canonicalUnit, long stored) {
        if (byUnit.isEmpty()) {
            return new Quantities(Map.of(canonicalUnit, stored));
        }
        Map<String, Long> more = new TreeMap<>(byUnit);
        if (more.put(canonicalUnit, stored) != null) {
            throw new IllegalArgumentException("the cost in " + canonicalUnit + " is given twice");
        }
        return new Quantities(Collections.unmodifiableMap(more));
    }

    /** These, with the other's quantities in the chosen units. */
    public Quantities with(Quantities other, Predicate<String> chosen) {
        if (other.isEmpty()) {
            return this;
        }
        Map<String, Long> both = new TreeMap<>(byUnit);
        other.units().stream().filter(chosen).forEach(unit -> both.put(unit, other.stored(unit)));
        return new Quantities(Collections.unmodifiableMap(both));
    }

    public boolean isEmpty() {
        return byUnit.isEmpty();
    }

    /** Whether no quantity is above 0. */
    public boolean isNothing() {
        return byUnit.values().stream().allMatch(stored -> stored == 0);
    }

    /** The sum, which stops at the largest amount. */
    public Quantities plus(Quantities other) {
        Map<String, Long> sum = new TreeMap<>(byUnit);
        other.byUnit.forEach(
                (unit, stored) -> sum.merge(unit, stored, (one, more) -> Math.min(Units.MAX_AMOUNT, one + more)));
        return new Quantities(Collections.unmodifiableMap(sum));
    }

    public Set<String> units() {
        return byUnit.keySet();
    }

    public long stored(String canonicalUnit) {
        Long stored = byUnit.get(canonicalUnit);
        return stored == null ? UNSTATED : stored;
    }

    @Override
    public String toString() {
        return units().stream()
                .map(unit -> Units.toQuantity(unit, stored(unit)).toPlainString() + " " + unit)
                .collect(joining(" and "));
    }
}
