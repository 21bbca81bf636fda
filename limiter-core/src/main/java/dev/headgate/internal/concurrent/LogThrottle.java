package dev.headgate.internal.concurrent;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Lets a fault that can come with every call into the log once a minute. */
public final class LogThrottle {
    private static final long MINUTE_MICROS = 60_000_000;

    private final LongSupplier clockMicros;
    private final AtomicLong nextMicros = new AtomicLong(Long.MIN_VALUE);

    /** Goes by real time. */
    public LogThrottle() {
        this.clockMicros = () -> System.nanoTime() / 1_000;
    }

    public LogThrottle(Ticker ticker) {
        this.clockMicros = ticker::micros;
    }

    public boolean isDue() {
        long now = clockMicros.getAsLong();
        long next = nextMicros.get();
        return now >= next && nextMicros.compareAndSet(next, now + MINUTE_MICROS);
    }
}
