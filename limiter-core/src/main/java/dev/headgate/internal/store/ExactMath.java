package dev.headgate.internal.store;

/**
 * Integer arithmetic that {@code exact.lua} repeats digit for digit.
 *
 * <p>Lua's numbers are exact to 2^53, about 9 x 10^15. Amounts are at most 10^15, and quantities and waits saturate at
 * the bounds here, so that no sum on either side leaves that range.
 */
public final class ExactMath {
    /** Where use, and so debt, stops growing. */
    public static final long MAX_USED = 4_000_000_000_000_000L;

    /** Where a wait stops growing: about 95 years. */
    public static final long MAX_WAIT_MICROS = 3_000_000_000_000_000L;

    private ExactMath() {}

    /** {@code min(MAX_USED, floor(a * b / c))}, for {@code 0 <= a, b < 2^53} and {@code 0 < c <= MAX_USED}. */
    public static long multiplyDivide(long a, long b, long c) {
        long product = a * b;
        if (Math.multiplyHigh(a, b) == 0 && product >= 0) {
            return Math.min(MAX_USED, product / c);
        }
        double estimate = (double) a * (double) b / (double) c;
        if (estimate > 2.0 * MAX_USED) {
            return MAX_USED;
        }
        // The estimate is off by a few units at most, so what is left over fits a long although both products wrap.
        long quotient = (long) estimate;
        return Math.min(MAX_USED, quotient + Math.floorDiv(product - quotient * c, c));
    }

    /** What {@link #multiplyDivide} left over, or 0 if it saturated. */
    public static long remainder(long a, long b, long c, long quotient) {
        return quotient == MAX_USED ? 0 : a * b - quotient * c;
    }

    public static long multiplyDivideUp(long a, long b, long c) {
        long quotient = multiplyDivide(a, b, c);
        return remainder(a, b, c, quotient) == 0 ? quotient : quotient + 1;
    }

    /** {@code used + change}, kept within {@code MAX_USED} of zero. */
    public static long add(long used, long change) {
        return Math.max(-MAX_USED, Math.min(MAX_USED, used + change));
    }
}
