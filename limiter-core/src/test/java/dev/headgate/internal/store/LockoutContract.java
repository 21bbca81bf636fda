package dev.headgate.internal.store;

import static dev.headgate.internal.store.Meter.Kind.FIXED_WINDOW;
import static dev.headgate.internal.store.Meter.Kind.SLIDING_LOG;
import static dev.headgate.internal.store.Meter.Kind.SLOTS;
import static dev.headgate.internal.store.Timeline.meter;
import static dev.headgate.internal.store.Timeline.micros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headgate.internal.store.Meter.Kind;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What starts a lock-out and how long it lasts, on every store. */
public interface LockoutContract extends StoreContract {
    private static Meter.Builder login(Kind kind, long amount, String window) {
        return meter(kind, amount, window).lockout(List.of(micros("10m"), micros("1h")));
    }

    @EachAlgorithm
    default void eachLockoutTakesTheNextLengthAndTheLastRepeats(Kind kind) {
        timeline()
                .limit(login(kind, 2, "1m"))
                .granted(2)
                .lockedOutFor("0s")
                .refused(1)
                .retryAfter("10m")
                .at("10m")
                .granted(2)
                .refused(1)
                .retryAfter("1h")
                .at("70m")
                .granted(2)
                .refused(1)
                .retryAfter("1h");
    }

    @EachAlgorithm
    default void callsDuringALockoutCostNothingAndDoNotLengthenIt(Kind kind) {
        timeline()
                .limit(login(kind, 2, "1m"))
                .granted(2)
                .refused(1)
                .at("9m")
                .refused(1)
                .retryAfter("1m")
                .refused(0)
                .free(2)
                .after(micros("1m") - 1)
                .refused(1)
                .retryAfter("1us")
                .after(1)
                .granted(2);
    }

    @Test
    default void theCountIsForgottenADayAfterALockoutHasEnded() {
        timeline()
                .limit(login(SLIDING_LOG, 1, "1m"))
                .granted(1)
                .refused(1)
                .at("1450m")
                .after(-1)
                .granted(1)
                .refused(1)
                .retryAfter("1h");
        timeline()
                .limit(login(SLIDING_LOG, 1, "1m"))
                .granted(1)
                .refused(1)
                .at("1450m")
                .granted(1)
                .refused(1)
                .retryAfter("10m");
    }

    @Test
    default void theWaitIsTheLongerOfTheLockoutAndTheLimits() {
        timeline()
                .limit(login(SLIDING_LOG, 1, "30m"))
                .granted(1)
                .refused(1)
                .retryAfter("30m")
                .lockedOutFor("10m")
                .at("5m")
                .refused(1)
                .retryAfter("25m")
                .at("11m")
                .refused(1)
                .retryAfter("1h");
    }

    @Test
    default void aResetEndsALockoutAndForgetsTheCount() {
        timeline()
                .limit(login(SLIDING_LOG, 1, "1m"))
                .granted(1)
                .refused(1)
                .reset()
                .granted(1)
                .refused(1)
                .retryAfter("10m");
    }

    @Test
    default void anOversizedCostALimitOfZeroAGuessASlotAndAGlobalKeyStartNone() {
        timeline().limit(login(FIXED_WINDOW, 2, "1m")).granted(2).refused(3).lockedOutFor("0s");
        timeline().limit(login(FIXED_WINDOW, 0, "1m")).refused(1).lockedOutFor("0s");
        timeline()
                .limit(login(FIXED_WINDOW, 2, "1m").guessed(true))
                .granted(2)
                .refused(1)
                .lockedOutFor("0s");
        timeline().limit(login(SLOTS, 1, "1m")).slotGranted(1).slotRefused(2).lockedOutFor("0s");
        timeline()
                .limit(login(FIXED_WINDOW, 2, "1m").source("global"))
                .granted(2)
                .refused(1)
                .retryAfter("1m");
    }

    @EachAlgorithm
    default void aReservationStartsNoneUntilItIsSpent(Kind kind) {
        timeline()
                .limit(login(kind, 2, "1m"))
                .granted(1)
                .reserved(1)
                .refused(1)
                .lockedOutFor("0s")
                .release(2)
                .refused(1)
                .lockedOutFor("10m");
    }

    @Test
    default void aCallerWhoWouldWaitLongEnoughStartsNone() {
        Meter meter = login(SLIDING_LOG, 1, "1m").build();
        Timeline timeline = timeline().limit(login(SLIDING_LOG, 1, "1m")).granted(1);
        Step take = Step.take(meter, timeline.key(), 1);

        timeline.apply(take.waitingUpTo(micros("1m")));
        timeline.retryAfter("1m").lockedOutFor("0s").apply(take.waitingUpTo(micros("1m") - 1));
        timeline.retryAfter("10m");
    }

    @Test
    default void twoSpentLimitsStartOneLockoutAndAnotherPolicyIsLeftAlone() {
        Timeline timeline = timeline();
        Meter other = Meter.of("other:", SLIDING_LOG, 5, micros("1m"))
                .lockout(List.of(micros("5h")))
                .build();
        Step[] call = Stream.of(
                        login(SLIDING_LOG, 1, "1m").build(),
                        login(FIXED_WINDOW, 1, "1m").build(),
                        other)
                .map(meter -> Step.take(meter, timeline.key(), 1))
                .toArray(Step[]::new);
        timeline.apply(call);

        assertThat(timeline.apply(call).readings())
                .extracting(Reading::waitMicros, Reading::free)
                .containsExactly(tuple(micros("10m"), 0L), tuple(micros("10m"), 0L), tuple(0L, 4L));
    }
}
