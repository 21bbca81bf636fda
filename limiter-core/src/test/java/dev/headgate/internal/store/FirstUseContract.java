package dev.headgate.internal.store;

import static dev.headgate.internal.store.Meter.Kind.FIXED_WINDOW;
import static dev.headgate.internal.store.Timeline.meter;
import static dev.headgate.internal.store.Timeline.micros;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Windows that start at first use, on every store. */
public interface FirstUseContract extends StoreContract {
    private Timeline trial(long amount) {
        return timeline().limit(meter(FIXED_WINDOW, amount, "1h").startAtFirstUse());
    }

    @Test
    default void aWindowBeginsWithTheFirstCallAndAgainWithTheFirstAfterItsEnd() {
        trial(2).at("7m")
                .granted(1)
                .wholeIn("1h")
                .at("50m")
                .granted(1)
                .refused(1)
                .retryAfter("17m")
                .at("100m")
                .granted(2)
                .refused(1)
                .retryAfter("1h")
                .at("160m")
                .granted(2);
    }

    @Test
    default void onlyAGrantedCallBeginsAWindow() {
        trial(2).free(2)
                .refused(3)
                .lease(1, 1, 1)
                .record(0)
                .reset()
                .free(2)
                .at("7m")
                .granted(1)
                .wholeIn("1h");
    }

    @Test
    default void aCallWhoseCostIsNotKnownYetBeginsAWindow() {
        trial(2).at("7m").granted(0, 1).at("9m").record(2).wholeIn("58m");
    }

    @Test
    default void aRefundLeavesTheWindowRunningAndFreesNothingOfTheNext() {
        trial(2).at("7m")
                .granted(1)
                .refund(1, 1)
                .at("17m")
                .granted(2)
                .wholeIn("50m")
                .at("67m")
                .granted(2)
                .refund(2, 2)
                .free(0);
    }

    @Test
    default void afterAResetTheNextCallBeginsAWindow() {
        trial(2).granted(2)
                .at("20m")
                .reset()
                .granted(1)
                .wholeIn("1h")
                .refund(1, 2)
                .free(1)
                .reset()
                .at("30m")
                .granted(1)
                .wholeIn("1h");
    }

    @Test
    default void aWindowThatBeganOnTheClockRunsToItsEnd() {
        limit(FIXED_WINDOW, 2, "1h")
                .at("20m")
                .granted(2)
                .limit(meter(FIXED_WINDOW, 2, "1h").startAtFirstUse())
                .refused(1)
                .retryAfter("40m")
                .at("70m")
                .granted(1)
                .wholeIn("1h");
    }

    @Test
    default void aReservationEndsWithAWindowThatStartedAtFirstUse() {
        Meter meter = meter(FIXED_WINDOW, 100, "1h").startAtFirstUse().build();
        Timeline timeline = timeline()
                .limit(meter(FIXED_WINDOW, 100, "1h").startAtFirstUse())
                .at("7m")
                .granted(1)
                .at("63m");

        Outcome reserved = timeline.apply(
                Step.take(meter, timeline.key(), 5), Step.take(meter.reservations(), timeline.key(), 5, 0));

        assertThat(reserved.readings()).extracting(Reading::wholeInMicros).containsOnly(micros("4m"));
    }
}
