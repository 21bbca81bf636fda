package dev.headgate.internal.store;

import static dev.headgate.internal.store.Meter.Kind.BUCKET;
import static dev.headgate.internal.store.Meter.Kind.FIXED_WINDOW;
import static dev.headgate.internal.store.Timeline.meter;
import static dev.headgate.internal.store.Timeline.micros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter.Kind;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every store does, whatever the algorithm. A test class supplies the store. */
interface StoreContract {
    long MOST = 1_000_000_000_000_000L;

    @ParameterizedTest
    @EnumSource(
            names = {"SLOTS", "LOCKOUT"},
            mode = EnumSource.Mode.EXCLUDE)
    @Retention(RetentionPolicy.RUNTIME)
    @interface EachAlgorithm {}

    Timeline timeline();

    default Timeline limit(Kind kind, long amount, String window) {
        return timeline().limit(kind, amount, window);
    }

    @EachAlgorithm
    default void admitsExactlyTheAmountByWeight(Kind kind) {
        limit(kind, 10, "1m")
                .granted(4)
                .granted(5)
                .refused(2)
                .free(1)
                .granted(1)
                .refused(1)
                .free(0);
    }

    @EachAlgorithm
    default void aRetrySucceedsWhenPromisedAndNotAMicrosecondBefore(Kind kind) {
        Timeline timeline =
                limit(kind, 7, "1m").at("13s").granted(3).at("14s").granted(4).refused(5);
        timeline.after(timeline.reading().waitMicros() - 1)
                .refused(5)
                .retryAfter("1us")
                .after(1)
                .granted(5);
    }

    @EachAlgorithm
    default void waitingCannotHelpACostAboveTheCapacityOrAnAmountOfZero(Kind kind) {
        limit(kind, 5, "1m")
                .refused(6)
                .forGood()
                .free(5)
                .limit(kind, 0, "1m")
                .refused(0)
                .forGood();
    }

    @EachAlgorithm
    default void aChangeOfPlanKeepsWhatWasUsed(Kind kind) {
        limit(kind, 100, "1h")
                .granted(80)
                .limit(kind, 1_000, "1h")
                .free(920)
                .limit(kind, 50, "1h")
                .refused(1)
                .free(-30);
    }

    @EachAlgorithm
    default void aCostThatIsNotYetKnownNeedsOnePermitAndChargesNone(Kind kind) {
        limit(kind, 5, "1m").granted(0, 1).free(5).record(5).refused(0, 1);
    }

    @EachAlgorithm
    default void recordedUseIsNeverRefusedAndBecomesDebt(Kind kind) {
        limit(kind, 5, "1m").record(8).free(-3).refused(0).at("3m").free(5);
    }

    @EachAlgorithm
    default void aRefundGivesBackAllOrPart(Kind kind) {
        limit(kind, 10, "1m")
                .granted(6)
                .granted(4)
                .refund(1, 2)
                .free(2)
                .refund(2, 4)
                .free(6);
    }

    @EachAlgorithm
    default void aLateRefundFreesNothingOfALaterCharge(Kind kind) {
        limit(kind, 1_000, "1m")
                .granted(800)
                .at("2m")
                .granted(1_000)
                .refund(1, 800)
                .free(0);
    }

    @EachAlgorithm
    default void aResetFreesAllAndVoidsEarlierReceipts(Kind kind) {
        limit(kind, 5, "1m").granted(5).reset().free(5).granted(5).refund(1, 5).free(0);
    }

    @EachAlgorithm
    default void aGrantAddsQuotaForOneWindow(Kind kind) {
        limit(kind, 5, "1m")
                .granted(2)
                .grant(10)
                .free(13)
                .granted(6)
                .free(7)
                .refund(2, 1)
                .free(8)
                .at("1m")
                .free(5);
    }

    @EachAlgorithm
    default void aLeaseTakesAShareOfWhatIsFree(Kind kind) {
        limit(kind, 100, "1m")
                .lease(10, 1, 4)
                .free(90)
                .lease(50, 1, 4)
                .free(68)
                .lease(5, 69, 1)
                .free(68);
    }

    @EachAlgorithm
    default void raisingOnlyAddsWhatIsMissing(Kind kind) {
        limit(kind, 10, "1m").granted(3).raise(7).free(3).raise(5).free(3);
    }

    @EachAlgorithm
    default void aClockThatGoesBackFreesNothing(Kind kind) {
        Timeline timeline = limit(kind, 5, "1m").at("1h").granted(5).at("0s").refused(5);
        assertThat(timeline.reading().waitMicros()).isGreaterThan(micros("1h"));
        timeline.at("1h").refused(1);
    }

    @EachAlgorithm
    default void theLargestAmountIsExactInTheShortestAndTheLongestWindow(Kind kind) {
        limit(kind, MOST, "1ms")
                .granted(MOST - 1)
                .refused(2)
                .granted(1)
                .at("2ms")
                .free(MOST);
        limit(kind, MOST, "366d")
                .granted(MOST - 1)
                .refused(2)
                .granted(1)
                .at("732d")
                .free(MOST);
    }

    @EachAlgorithm
    default void aRefusalByOneLimitChargesNone(Kind kind) {
        Timeline timeline = limit(kind, 10, "1m");
        Step wide = Step.take(meter(kind, 10, "1m").build(), timeline.key(), 1);
        Step narrow = Step.take(meter(FIXED_WINDOW, 1, "1h").build(), timeline.key(), 1);
        assertThat(timeline.apply(wide, narrow).applied()).isTrue();

        Outcome refused = timeline.apply(wide, narrow);

        assertThat(refused.applied()).isFalse();
        assertThat(refused.readings()).extracting(Reading::waitMicros).containsExactly(0L, micros("1h"));
        assertThat(refused.readings()).extracting(Reading::receipt).containsOnlyNulls();
        timeline.free(9);
    }

    @Test
    default void equalKeysFromDifferentSourcesCountApart() {
        timeline()
                .limit(meter(BUCKET, 1, "1m").source("ip"))
                .granted(1)
                .limit(meter(BUCKET, 1, "1m").source("principal"))
                .granted(1);
    }
}
