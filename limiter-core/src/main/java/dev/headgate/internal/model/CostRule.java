package dev.headgate.internal.model;

import dev.headgate.internal.text.Numbers;
import dev.headgate.internal.text.Spelling;
import org.jspecify.annotations.Nullable;

/**
 * What a call costs in one unit.
 *
 * @param stored the cost if there is no source, or if the source is absent: then one request, or 0 of another unit
 * @param source where each call's cost is read from; each alternative is a single source
 */
public record CostRule(long stored, @Nullable KeyExpression source) {
    public static CostRule parse(String canonicalUnit, String numberOrSource) {
        String text = Spelling.tidy(numberOrSource);
        if (text.isEmpty() || Numbers.looksNumeric(text)) {
            return new CostRule(Units.toStored(canonicalUnit, Numbers.parse(text)), null);
        }
        return new CostRule(canonicalUnit.equals(Units.REQUESTS) ? 1 : 0, KeyExpression.parseNumeric("a cost", text));
    }
}
