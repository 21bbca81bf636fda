package dev.headgate.internal.store;

import static dev.headgate.internal.store.Meter.Kind.BUCKET;
import static dev.headgate.internal.store.Meter.Kind.FIXED_WINDOW;
import static dev.headgate.internal.store.Meter.Kind.SLIDING_LOG;
import static dev.headgate.internal.store.Meter.Kind.SLIDING_WINDOW;
import static dev.headgate.internal.store.Meter.Kind.SLOTS;
import static dev.headgate.internal.store.Timeline.meter;

import org.junit.jupiter.api.Test;

/** What is particular to each algorithm, on every store. */
public interface AlgorithmContract extends StoreContract {
    int logEntries();

    @Test
    default void fractionsOfAPermitAddUp() {
        timeline()
                .limit(meter(BUCKET, 1, "1s").capacity(10))
                .granted(10)
                .moreIn("1s")
                .wholeIn("10s")
                .at("700ms")
                .refused(1)
                .retryAfter("300ms")
                .at("1400ms")
                .granted(1)
                .at("2100ms")
                .granted(1)
                .refused(1)
                .retryAfter("900ms");
    }

    @Test
    default void aBucketRefillsExactlyWhereTheProductPasses64Bits() {
        limit(BUCKET, MOST - 1, "366d")
                .granted(MOST - 1)
                .at("122d")
                .free(333_333_333_333_333L)
                .at("183d")
                .free(499_999_999_999_999L)
                .wholeIn("183d");
    }

    @Test
    default void aLeakyBucketSpacesCallsAndSavesNothingUp() {
        timeline()
                .limit(meter(BUCKET, 50, "1s").capacity(1))
                .granted(1)
                .refused(1)
                .retryAfter("20ms")
                .at("1h")
                .granted(1)
                .refused(1)
                .retryAfter("20ms");
    }

    @Test
    default void aBucketCanBeBookedAhead() {
        timeline()
                .limit(meter(BUCKET, 1, "1s").capacity(1))
                .granted(1, -1)
                .granted(1, -1)
                .granted(1, -1)
                .moreIn("3s")
                .refused(1, -1)
                .retryAfter("1s");
    }

    @Test
    default void aBucketRefundsOnlyWhatHasNotRefilled() {
        limit(BUCKET, 60, "1m")
                .granted(40)
                .at("30s")
                .granted(50)
                .free(0)
                .refund(1, 40)
                .free(10);
    }

    @Test
    default void timeRefillsAtTheRateThatWasInForceEvenIfTheChangeCameWithARefusal() {
        limit(BUCKET, 60, "1m")
                .granted(60)
                .at("10s")
                .limit(BUCKET, 600, "1m")
                .refused(600)
                .free(550)
                .at("11s")
                .free(560);
    }

    @Test
    default void aFixedWindowIsAlignedToTheClock() {
        limit(FIXED_WINDOW, 2, "1m")
                .at("59s")
                .granted(2)
                .refused(1)
                .retryAfter("1s")
                .at("60s")
                .granted(2)
                .wholeIn("1m");
    }

    @Test
    default void aSlidingWindowWeighsThePreviousOneUnrounded() {
        limit(SLIDING_WINDOW, 10, "1m")
                .granted(10)
                .at("75s")
                .granted(2)
                .refused(1)
                .retryAfter("3s")
                .at("78s")
                .granted(1)
                .wholeIn("102s");
    }

    @Test
    default void aSlidingWindowRefundsThePreviousWindow() {
        limit(SLIDING_WINDOW, 10, "1m")
                .granted(10)
                .at("90s")
                .free(5)
                .refund(1, 4)
                .free(7);
    }

    @Test
    default void aLogCountsEachEntryForExactlyOneWindow() {
        limit(SLIDING_LOG, 5, "1m")
                .granted(2)
                .at("20s")
                .granted(1)
                .at("40s")
                .granted(2)
                .moreIn("20s")
                .wholeIn("1m")
                .refused(3)
                .retryAfter("40s")
                .refund(2, 1)
                .refused(4)
                .retryAfter("1m")
                .at("59999999us")
                .free(1)
                .at("1m")
                .free(3);
    }

    @Test
    default void aFullLogKeepsItsNewestEntriesForLonger() {
        Timeline timeline = limit(SLIDING_LOG, 20_000, "1m");
        for (int i = 0; i < logEntries(); i++) {
            timeline.granted(1).after(1);
        }
        timeline.at("30s").granted(1).at("61s").free(19_998).at("90s").free(20_000);
    }

    @Test
    default void slotsAreHeldUntilFreedOrNoLongerRenewed() {
        limit(SLOTS, 2, "30s")
                .slotGranted(Long.MIN_VALUE + 1)
                .slotGranted(Long.MIN_VALUE + 2)
                .slotRefused(3)
                .refund(1, 1)
                .refund(1, 1)
                .free(1)
                .slotGranted(3)
                .at("20s")
                .renew(3)
                .free(0)
                .at("30s")
                .free(1)
                .at("50s")
                .free(2)
                .renew(3)
                .free(1)
                .reset()
                .free(2);
    }
}
