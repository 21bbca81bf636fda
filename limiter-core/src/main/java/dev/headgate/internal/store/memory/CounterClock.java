package dev.headgate.internal.store.memory;

import dev.headgate.internal.concurrent.SystemClock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time of a store's counters, which follow the {@link SystemClock} when it is set back. Any other clock has one era.
 *
 * <p>Read the era, then the time, and call {@link #align} under the counter's lock before using that time on it.
 */
final class CounterClock {
    private final LongSupplier micros;
    private final @Nullable SystemClock system;

    CounterClock(LongSupplier micros) {
        this.micros = micros;
        this.system = micros instanceof SystemClock clock ? clock : null;
    }

    byte era() {
        return system == null ? 0 : system.era();
    }

    long now() {
        return micros.getAsLong();
    }

    /** Brings a counter into an era. False if that era has ended, so that the time must be read again. */
    boolean align(Counter counter, byte era) {
        if (system == null) {
            return true;
        }
        if (system.era() != era) {
            return false;
        }
        if (counter.era != era) {
            counter.setBack(system.setBackSince(counter.era, era), system.eraBegan());
            counter.era = era;
        }
        return true;
    }

    /** Brings a counter up to the present. The caller holds its lock, or is alone with it. */
    void advance(Counter counter) {
        while (true) {
            byte era = era();
            long now = now();
            if (align(counter, era)) {
                counter.advance(now);
                return;
            }
        }
    }
}
