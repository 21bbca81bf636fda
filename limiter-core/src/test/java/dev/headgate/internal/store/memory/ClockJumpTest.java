package dev.headgate.internal.store.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.concurrent.Clocks;
import dev.headgate.internal.concurrent.SimulatedTime;
import dev.headgate.internal.concurrent.SystemClock;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The wall clock is wrong for a while, and is then set right. */
class ClockJumpTest {
    private static final long SECOND = 1_000_000;
    private static final long MINUTE = 60 * SECOND;
    private static final long DAY = 86_400 * SECOND;
    private static final long JUMP = 400 * DAY;

    private final SimulatedTime time = new SimulatedTime();
    private long error;
    private final SystemClock clock = new SystemClock(() -> time.epochMicros() + error, time::micros);
    private final MemoryStore store = new MemoryStore(clock, time, 100);
    private final Meter monthly = Meter.of("api::f1mo", Meter.Kind.FIXED_WINDOW, 100, 30 * DAY)
            .calendar(ZoneOffset.UTC, ChronoUnit.MONTHS, 1, 1)
            .build();

    private void setWallClockOffBy(long micros) {
        error = micros;
        time.standStillMillis(1000);
    }

    private Reading peek(Meter meter) {
        return store.applyOne(Step.peek(meter, "k"));
    }

    @Test
    void timeIsRightAgainAndAgesGoOn() {
        setWallClockOffBy(JUMP);
        long steady = Clocks.steady(clock).getAsLong();
        setWallClockOffBy(0);
        assertThat(clock.getAsLong()).isEqualTo(time.epochMicros());
        assertThat(Clocks.steady(clock).getAsLong()).isEqualTo(steady + SECOND);
    }

    @Test
    void aMonthEndsOnTheRightDayAgainAndKeepsWhatWasUsed() {
        setWallClockOffBy(JUMP);
        store.applyOne(Step.take(monthly, "k", 100));
        setWallClockOffBy(0);

        Reading refused = store.applyOne(Step.take(monthly, "k", 1));
        assertThat(refused.atMicros()).isEqualTo(time.epochMicros());
        assertThat(refused.atMicros() + refused.waitMicros()).isEqualTo(SimulatedTime.EPOCH_MICROS + 31 * DAY);
    }

    @Test
    void aMonthThatNobodyTouchedMeanwhileIsKept() {
        store.applyOne(Step.take(monthly, "k", 60));
        setWallClockOffBy(JUMP);
        assertThat(clock.getAsLong()).isEqualTo(time.epochMicros() + JUMP);
        setWallClockOffBy(0);
        assertThat(peek(monthly).free()).isEqualTo(40);
    }

    @Test
    void aBucketRefillsAtItsRateThroughTheCorrectionOnTheFastPathToo() {
        Meter bucket = Meter.of("api::b", Meter.Kind.BUCKET, 60, MINUTE).build();
        setWallClockOffBy(10 * MINUTE);
        store.applyOne(Step.take(bucket, "k", 60));
        setWallClockOffBy(0);
        assertThat(clock.getAsLong()).isEqualTo(time.epochMicros());
        time.standStillMillis(9000);
        assertThat(store.buckets(bucket).takeOne("k", new BucketSnapshot() {})).isTrue();
        assertThat(peek(bucket).free()).isEqualTo(9);
    }

    @ParameterizedTest
    @EnumSource(names = "LOCKOUT", mode = EnumSource.Mode.EXCLUDE)
    void noCounterIsForgottenOrStandsStill(Meter.Kind kind) {
        Meter meter = Meter.of("api::x", kind, 1, MINUTE).build();
        setWallClockOffBy(JUMP);
        store.applyOne(Step.takeSlot(meter, "k", 1));
        setWallClockOffBy(0);
        assertThat(store.applyOne(Step.takeSlot(meter, "k", 2)).waitMicros()).isBetween(1L, 2 * MINUTE);
        time.advanceMillis(120_000);
        assertThat(peek(meter).free()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = "LOCKOUT", mode = EnumSource.Mode.EXCLUDE)
    void aChargeFromBeforeTheCorrectionCanBeRefunded(Meter.Kind kind) {
        Meter meter = Meter.of("api::x", kind, 1, DAY).build();
        setWallClockOffBy(JUMP);
        Step.Receipt receipt = store.applyOne(Step.takeSlot(meter, "k", 1)).receipt();
        setWallClockOffBy(0);
        assertThat(store.applyOne(Step.refund(meter, "k", 1, receipt)).free()).isOne();
    }

    @Test
    void aMachineThatWasSuspendedCatchesUp() {
        Meter bucket = Meter.of("api::b", Meter.Kind.BUCKET, 24, DAY).build();
        store.applyOne(Step.take(bucket, "k", 24));
        setWallClockOffBy(DAY / 2);
        assertThat(peek(bucket).free()).isEqualTo(12);
    }
}
