package dev.headgate.internal.store;

import static dev.headgate.internal.store.Meter.Kind.FIXED_WINDOW;
import static dev.headgate.internal.store.Timeline.meter;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MONTHS;
import static java.time.temporal.ChronoUnit.WEEKS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;

/** Where days, weeks and months begin, on every store. */
public interface CalendarContract extends StoreContract {
    private static Meter.Builder billedOn(int day) {
        return Timeline.meter(Meter.Kind.FIXED_WINDOW, 100, "30d").calendar(ZoneOffset.UTC, ChronoUnit.MONTHS, 1, day);
    }

    @Test
    default void aMonthThatBeganOnAGuessTakesTheFirstBillingDayThatIsKnown() {
        timeline()
                .on("2027-01-20T00:00Z")
                .limit(billedOn(1).guessed(true))
                .granted(3)
                .granted(1)
                .limit(billedOn(15))
                .granted(1)
                .wholeIn("26d")
                .limit(billedOn(1).guessed(true))
                .granted(1)
                .wholeIn("26d")
                .limit(billedOn(25))
                .at("25d")
                .free(94)
                .refund(1, 3)
                .free(97)
                .at("26d")
                .free(100);
    }

    @Test
    default void aReservationEndsWithTheWindowThatItCharged() {
        Meter log = billedOn(1).build().reservations();
        Timeline timeline = timeline().on("2027-01-31T23:40Z");
        timeline.apply(Step.take(log, timeline.key(), 7, 0));
        assertThat(timeline.wholeIn("15m").reading().spent()).isEqualTo(7);
        timeline.at("10m").apply(Step.take(log, timeline.key(), 5, 0));
        assertThat(timeline.wholeIn("10m").reading().spent()).isEqualTo(12);
        timeline.at("20m").apply(Step.take(log, timeline.key(), 1, 0));
        assertThat(timeline.wholeIn("15m").reading().spent()).isOne();
    }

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
