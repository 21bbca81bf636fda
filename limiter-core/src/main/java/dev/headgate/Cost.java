package dev.headgate;

import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.model.Units;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What a call costs, in one unit or in several.
 *
 * <pre>{@code
 * Cost.of("tokens", 900).and("usd", new BigDecimal("0.0027"))
 * }</pre>
 *
 * <p>A quantity is a whole number from 0 to 10<sup>15</sup>, or up to 10<sup>9</sup> of a currency with at most six
 * decimals. Nothing is ever rounded: anything else throws {@link IllegalArgumentException}. Costs are immutable.
 */
public final class Cost {
    private static final Cost NONE = new Cost(Quantities.NONE);

    final Quantities quantities;

    private Cost(Quantities quantities) {
        this.quantities = quantities;
    }

    /**
     * A cost in whole units: {@code Cost.of("usd", 5)} is five dollars. A {@link Usage} gives money in millionths, so pass
     * such a figure as {@code BigDecimal.valueOf(millionths, 6)}.
     */
    public static Cost of(String unit, long quantity) {
        return NONE.and(unit, quantity);
    }

    /** A cost that may be part of a unit, if the unit is a currency. */
    public static Cost of(String unit, BigDecimal quantity) {
        return NONE.and(unit, quantity);
    }

    /** This cost, and so many of a unit that it does not name yet. */
    public Cost and(String unit, long quantity) {
        return and(unit, BigDecimal.valueOf(quantity));
    }

    /** This cost, and so much of a unit that it does not name yet. */
    public Cost and(String unit, BigDecimal quantity) {
        String canonical = Units.canonical(unit);
        return new Cost(quantities.and(canonical, Units.toStored(canonical, quantity)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Cost that && quantities.equals(that.quantities);
    }

    @Override
    public int hashCode() {
        return quantities.hashCode();
    }

    @Override
    public String toString() {
        return quantities.toString();
    }
}
