package dev.headgate.internal.concurrent;

import java.time.Instant;
import java.time.InstantSource;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The time of counters in this JVM, in epoch microseconds. */
public final class Clocks {
    private Clocks() {}

    public static LongSupplier of(@Nullable InstantSource source) {
        return source == null ? new Steady() : () -> micros(source.instant());
    }

    static long micros(Instant instant) {
        return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1_000;
    }

    /**
     * The monotonic clock, set by the wall clock. It follows the wall clock forward, as after a suspended machine wakes,
     * but never back, which would stop every bucket from refilling until the lost time had passed again.
     */
    private static final class Steady implements LongSupplier {
        private static final long CHECK_EVERY_MICROS = 1_000_000;

        private volatile long offset = Long.MIN_VALUE;
        private volatile long nextCheck = Long.MIN_VALUE;

        @Override
        public long getAsLong() {
            long ticks = System.nanoTime() / 1_000;
            if (ticks >= nextCheck) {
                follow();
            }
            return ticks + offset;
        }

        private synchronized void follow() {
            long wall = micros(Instant.now());
            long ticks = System.nanoTime() / 1_000;
            offset = Math.max(offset, wall - ticks);
            nextCheck = ticks + CHECK_EVERY_MICROS;
        }
    }
}
