package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import java.util.List;

/**
 * Whether a key is locked out, and how many times it has been. It has one permit, which is used while a lock-out lasts.
 * A charge starts one, and its amount is the length. The count is forgotten one window after the last has ended.
 */
final class Lockout extends Counter {
    private long count;
    private long end;

    Lockout(Meter meter, long now) {
        super(meter, now);
    }

    /** The step that starts the next lock-out. */
    Step next(String key) {
        List<Long> lengths = meter.lockoutMicros();
        return Step.record(meter, key, lengths.get((int) Math.min(count, lengths.size() - 1)));
    }

    @Override
    void setBack(long micros, long setTo) {
        end -= micros;
        super.setBack(micros, setTo);
    }

    @Override
    void elapse(long now) {
        if (count == 0 || now >= end + meter.windowMicros()) {
            count = 0;
            generation = NO_GENERATION;
        }
    }

    @Override
    long used() {
        return count > 0 && end > time ? 1 : 0;
    }

    @Override
    boolean asGoodAsNew() {
        return count == 0;
    }

    @Override
    long timeUntil(long level) {
        return end - time;
    }

    @Override
    long add(long lengthMicros, long unused) {
        end = time + lengthMicros;
        return ++count;
    }

    @Override
    void giveBack(long amount, Receipt receipt) {}

    @Override
    void grant(long amount) {}

    @Override
    void clear() {
        count = 0;
    }
}
