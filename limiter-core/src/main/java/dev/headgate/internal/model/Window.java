package dev.headgate.internal.model;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The time over which a limit's amount is allowed: a plain length, or a number of calendar days, weeks or months.
 *
 * @param micros the length, for which a calendar day counts 24 hours, a week 7 days and a month 30 days
 * @param calendarUnit days, weeks or months, or null for a plain length
 * @param count how many of the calendar unit, or 0 for a plain length
 */
public record Window(long micros, @Nullable ChronoUnit calendarUnit, int count) {
    static final long MILLISECOND = 1_000;
    public static final long SECOND = 1_000 * MILLISECOND;
    public static final long MINUTE = 60 * SECOND;
    public static final long HOUR = 60 * MINUTE;
    public static final long DAY = 24 * HOUR;

    private static final int MAX_DAYS = 366;
    private static final int MAX_MONTHS = 12;

    public static Window of(Duration length) {
        return ofMicros(
                BigDecimal.valueOf(length.getSeconds()).movePointRight(6).add(BigDecimal.valueOf(length.getNano(), 3)));
    }

    @SuppressWarnings("JavaPeriodGetDays") // The months are read through toTotalMonths.
    public static Window of(Period period) {
        if (period.toTotalMonths() == 0) {
            return ofDays(BigDecimal.valueOf(period.getDays()));
        }
        if (period.getDays() != 0) {
            throw new IllegalArgumentException("a window cannot mix months with days");
        }
        return ofMonths(BigDecimal.valueOf(period.toTotalMonths()));
    }

    static Window ofMicros(BigDecimal micros) {
        checkRange(micros, MILLISECOND, MAX_DAYS * DAY);
        if (!isWhole(micros)) {
            throw new IllegalArgumentException("a window must be a whole number of microseconds");
        }
        return new Window(micros.longValueExact(), null, 0);
    }

    /** Calendar days, or weeks if they make whole weeks. A part of a day has no place in the calendar. */
    static Window ofDays(BigDecimal days) {
        if (!isWhole(days)) {
            return ofMicros(days.multiply(BigDecimal.valueOf(DAY)));
        }
        checkRange(days, 1, MAX_DAYS);
        int count = days.intValueExact();
        return count % 7 == 0
                ? new Window(count * DAY, ChronoUnit.WEEKS, count / 7)
                : new Window(count * DAY, ChronoUnit.DAYS, count);
    }

    static Window ofMonths(BigDecimal months) {
        if (!isWhole(months)) {
            throw new IllegalArgumentException("a window cannot be part of a month, since months differ in length");
        }
        checkRange(months, 1, MAX_MONTHS);
        int count = months.intValueExact();
        return new Window(count * 30L * DAY, ChronoUnit.MONTHS, count);
    }

    private static void checkRange(BigDecimal value, long min, long max) {
        if (value.compareTo(BigDecimal.valueOf(min)) < 0 || value.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw new IllegalArgumentException("a window must be from 1 ms to 366 days, or up to 12 months");
        }
    }

    private static boolean isWhole(BigDecimal value) {
        return value.stripTrailingZeros().scale() <= 0;
    }

    /** This many of these windows, end to end. */
    Window times(BigDecimal factor) {
        if (calendarUnit == null) {
            return ofMicros(factor.multiply(BigDecimal.valueOf(micros)));
        }
        return calendarUnit == ChronoUnit.MONTHS
                ? ofMonths(factor.multiply(BigDecimal.valueOf(count)))
                : ofDays(factor.multiply(BigDecimal.valueOf(micros / DAY)));
    }

    /** The words that follow "per": {@code minute}, {@code 90 seconds}, {@code 3 months}. */
    @Override
    public String toString() {
        if (calendarUnit == ChronoUnit.MONTHS) {
            return count == MAX_MONTHS ? "year" : words(count, "month");
        } else if (calendarUnit != null) {
            return words(count, calendarUnit == ChronoUnit.WEEKS ? "week" : "day");
        } else if (micros % HOUR == 0) {
            return words(micros / HOUR, "hour");
        } else if (micros % MINUTE == 0) {
            return words(micros / MINUTE, "minute");
        } else if (micros % SECOND == 0) {
            return words(micros / SECOND, "second");
        }
        return micros % MILLISECOND == 0 ? words(micros / MILLISECOND, "millisecond") : words(micros, "microsecond");
    }

    private static String words(long count, String unit) {
        return count == 1 ? unit : count + " " + unit + "s";
    }
}
