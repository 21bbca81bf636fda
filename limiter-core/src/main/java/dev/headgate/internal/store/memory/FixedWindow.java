package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.CalendarWindows;
import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;

/**
 * One count that starts again at a boundary, or with the first use after its end. A window that has begun keeps its
 * end, even if the zone or the start changes.
 */
final class FixedWindow extends Counter {
    private long used;
    private long end;

    FixedWindow(Meter meter, long now) {
        super(meter, now);
    }

    private boolean isRunning() {
        return generation != NO_GENERATION && end > time;
    }

    @Override
    boolean awaitsFirstUse() {
        return meter.startsAtFirstUse() && !isRunning();
    }

    /** A call is a use even if its cost is not known yet. */
    @Override
    void start(Step step) {
        if (awaitsFirstUse() && (step.amount() > 0 || step.operation() == Step.Operation.TAKE)) {
            begin();
            end = step.argument() > 0 ? Math.min(end, time + step.argument()) : end;
        }
    }

    @Override
    boolean asGoodAsNew() {
        return meter.startsAtFirstUse() ? !isRunning() : used == 0;
    }

    @Override
    void begin() {
        if (!isRunning()) {
            end = meter.windowAround(time).end();
        }
        super.begin();
    }

    /** A month that began on a guessed billing day takes its end from the first step that knows the day. */
    @Override
    void correct(Step step) {
        Meter limit = step.meter();
        boolean knowsTheDay = step.operation() != Step.Operation.REFUND && step.operation() != Step.Operation.RESET;
        if (generation != NO_GENERATION
                && limit.followsCalendar()
                && CalendarWindows.Span.isProvisional(end)
                && knowsTheDay
                && !limit.guessed()) {
            end = limit.windowAround(time).end();
        }
    }

    /** What was used in a window that has not come yet counts in the present one. */
    @Override
    void setBack(long micros, long setTo) {
        if (meter.startsAtFirstUse()) {
            end -= micros;
            super.setBack(micros, setTo);
            return;
        }
        time = Math.max(time - micros, Math.min(time, setTo));
        end = Math.min(end, meter.windowAround(setTo).end());
    }

    @Override
    void elapse(long now) {
        if (now >= end) {
            used = 0;
            generation = NO_GENERATION;
        }
    }

    @Override
    long used() {
        return used;
    }

    @Override
    long timeUntil(long level) {
        return end - time;
    }

    @Override
    long add(long amount, long slot) {
        used = ExactMath.add(used, amount);
        return end;
    }

    @Override
    void giveBack(long amount, Receipt receipt) {
        used = ExactMath.add(used, -amount);
    }

    @Override
    void grant(long amount) {
        used = ExactMath.add(used, -amount);
    }

    @Override
    void clear() {
        used = 0;
        end = meter.startsAtFirstUse() ? time : end;
    }
}
