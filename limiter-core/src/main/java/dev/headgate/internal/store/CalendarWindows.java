package dev.headgate.internal.store;

import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * Windows of whole days, weeks or months in a time zone.
 *
 * <p>Windows of several units are counted from 1970, so that every node agrees on them and three months are a quarter.
 */
public final class CalendarWindows {
    private static final LocalDate A_MONDAY = LocalDate.of(1970, 1, 5);
    private static final YearMonth FIRST_MONTH = YearMonth.of(1970, 1);

    /** From {@code start} up to, but without, {@code end}, in epoch microseconds. */
    public record Span(long start, long end) {
        /**
         * This window, marked as a guess that a later step may correct. Real windows end on a whole second and the mark is
         * to end a microsecond before, which needs no field in the stored counter.
         */
        Span provisional(long now) {
            return new Span(start, Math.max(now + 1, end - 1));
        }

        public static boolean isProvisional(long end) {
            return end % 1_000_000 != 0;
        }
    }

    private final ZoneId zone;
    private final ChronoUnit unit;
    private final int count;
    private final int firstDayOfMonth;
    private volatile Span latest = new Span(0, 0);

    /** A month that is too short for {@code firstDayOfMonth} begins on its last day. */
    CalendarWindows(ZoneId zone, ChronoUnit unit, int count, int firstDayOfMonth) {
        this.zone = zone;
        this.unit = unit;
        this.count = count;
        this.firstDayOfMonth = firstDayOfMonth;
    }

    Span around(long micros) {
        Span span = latest;
        if (micros >= span.start() && micros < span.end()) {
            return span;
        }
        LocalDate date = LocalDate.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), zone);
        long index = Math.floorDiv(unitsUntil(date), count);
        // A billing day, or a clock that goes back over midnight, can put the instant in a neighbouring window.
        while (start(index) > micros) {
            index--;
        }
        while (start(index + 1) <= micros) {
            index++;
        }
        span = new Span(start(index), start(index + 1));
        latest = span;
        return span;
    }

    private long unitsUntil(LocalDate date) {
        return switch (unit) {
            case MONTHS -> FIRST_MONTH.until(date, ChronoUnit.MONTHS);
            case WEEKS -> A_MONDAY.until(date, ChronoUnit.WEEKS);
            default -> date.toEpochDay();
        };
    }

    private long start(long index) {
        long units = index * count;
        LocalDate date = switch (unit) {
            case MONTHS -> {
                YearMonth month = FIRST_MONTH.plusMonths(units);
                yield month.atDay(Math.min(firstDayOfMonth, month.lengthOfMonth()));
            }
            case WEEKS -> A_MONDAY.plusWeeks(units);
            default -> LocalDate.ofEpochDay(units);
        };
        return date.atStartOfDay(zone).toEpochSecond() * 1_000_000;
    }
}
