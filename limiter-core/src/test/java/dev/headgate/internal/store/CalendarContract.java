package dev.headgate.internal.store;

import static dev.headgate.internal.store.Meter.Kind.FIXED_WINDOW;
import static dev.headgate.internal.store.Timeline.meter;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MONTHS;
import static java.time.temporal.ChronoUnit.WEEKS;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;

/** Where days, weeks and months begin, on every store. */
public interface CalendarContract extends StoreContract {
    private Timeline calendar(String zone, int count, ChronoUnit unit, int firstDay) {
        return timeline().limit(meter(FIXED_WINDOW, 1, "1d").calendar(ZoneId.of(zone), unit, count, firstDay));
    }

    @Test
    default void daysFollowDaylightSaving() {
        calendar("Europe/Berlin", 1, DAYS, 1)
                .on("2027-03-28T00:00+01:00")
                .granted(1)
                .wholeIn("23h")
                .on("2027-10-31T00:00+02:00")
                .granted(1)
                .wholeIn("25h")
                .at("24h")
                .refused(1)
                .at("25h")
                .granted(1);
    }

    @Test
    default void aDayWithoutAMidnightBeginsAtOne() {
        calendar("America/Sao_Paulo", 1, DAYS, 1)
                .on("2018-11-03T23:00-03:00")
                .granted(1)
                .wholeIn("1h")
                .at("1h")
                .granted(1)
                .wholeIn("23h");
    }

    @Test
    default void weeksBeginOnMonday() {
        calendar("Asia/Tokyo", 1, WEEKS, 1)
                .on("2027-01-03T23:00+09:00")
                .granted(1)
                .wholeIn("1h")
                .at("1h")
                .granted(1)
                .wholeIn("7d");
    }

    @Test
    default void monthsHaveTheirOwnLengthsAndThreeAreAQuarter() {
        calendar("UTC", 1, MONTHS, 1)
                .on("2028-02-01T00:00Z")
                .granted(1)
                .wholeIn("29d")
                .at("29d")
                .granted(1)
                .wholeIn("31d");
        calendar("UTC", 3, MONTHS, 1).on("2027-05-01T00:00Z").granted(1).wholeIn("61d");
    }

    @Test
    default void aBillingDayFallsOnTheLastDayOfAShortMonth() {
        calendar("UTC", 1, MONTHS, 31)
                .on("2027-01-30T00:00Z")
                .granted(1)
                .wholeIn("1d")
                .on("2027-01-31T00:00Z")
                .granted(1)
                .wholeIn("28d")
                .on("2027-02-28T00:00Z")
                .granted(1)
                .wholeIn("31d");
    }
}
