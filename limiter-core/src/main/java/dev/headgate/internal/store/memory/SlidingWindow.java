package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step.Receipt;

/**
 * Two counts, on windows aligned to the epoch. The previous one weighs as much as the last window's length of time
 * overlaps it. Rounding that weight up admits exactly the whole costs that the unrounded sum would.
 */
final class SlidingWindow extends Counter {
    private long previous;
    private long current;

    /** The windows by which the clock was set back. Marks include them, so that receipts stay good. */
    private long windowsSetBack;

    SlidingWindow(Meter meter, long now) {
        super(meter, now);
    }

    private long index(long micros) {
        return Math.floorDiv(micros, meter.windowMicros());
    }

    private long leftOfWindow() {
        return meter.windowMicros() - Math.floorMod(time, meter.windowMicros());
    }

    @Override
    void setBack(long micros, long setTo) {
        windowsSetBack += index(time) - index(time - micros);
        super.setBack(micros, setTo);
    }

    private long mark() {
        return index(time) + windowsSetBack;
    }

    @Override
    void elapse(long now) {
        long passed = index(now) - index(time);
        if (passed > 0) {
            previous = passed == 1 ? Math.max(0, current) : 0;
            current = 0;
            if (previous == 0) {
                generation = NO_GENERATION;
            }
        }
    }

    @Override
    long used() {
        return ExactMath.add(current, ExactMath.multiplyDivideUp(previous, leftOfWindow(), meter.windowMicros()));
    }

    @Override
    boolean asGoodAsNew() {
        return previous == 0 && current == 0;
    }

    @Override
    long timeUntil(long level) {
        long window = meter.windowMicros();
        if (level >= current) {
            return leftOfWindow() - ExactMath.multiplyDivide(level - current, window, previous);
        }
        return leftOfWindow() + window - ExactMath.multiplyDivide(level, window, current);
    }

    @Override
    long add(long amount, long slot) {
        current = ExactMath.add(current, amount);
        return mark();
    }

    @Override
    void giveBack(long amount, Receipt receipt) {
        if (receipt.mark() == mark()) {
            current = ExactMath.add(current, -amount);
        } else if (receipt.mark() == mark() - 1) {
            previous = Math.max(0, previous - amount);
        }
    }

    @Override
    void grant(long amount) {
        current = ExactMath.add(current, -amount);
    }

    @Override
    void clear() {
        previous = 0;
        current = 0;
    }
}
