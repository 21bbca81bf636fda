package dev.headgate.internal.concurrent;

import java.time.Instant;
import java.util.function.LongSupplier;

/**
 * The monotonic clock, set by the wall clock once a second, in epoch microseconds.
 *
 * <p>A step forward counts as time that has passed, since that is how a machine wakes from suspension. A step back begins
 * a new era. Within an era time never moves back, so whoever keeps a time keeps its era too, and moves that time by
 * {@link #setBackSince} once the era has ended.
 */
public final class SystemClock implements LongSupplier {
    private static final long CHECK_EVERY_MICROS = 1_000_000;

    /** The two clocks drift, and a lead this small is left alone. */
    private static final long MAX_LEAD_MICROS = 250_000;

    /** The numbers of eras come round after this many, which takes at least as many seconds. */
    private static final int ERAS = 256;

    private record Setting(long offset, long nextCheck, byte era, long eraBegan, long setBackInAll) {}

    private final LongSupplier wallMicros;
    private final LongSupplier monotonicMicros;
    private final long[] setBackByEra = new long[ERAS];
    private volatile Setting setting;

    SystemClock() {
        this(() -> Clocks.micros(Instant.now()), () -> System.nanoTime() / 1_000);
    }

    public SystemClock(LongSupplier wallMicros, LongSupplier monotonicMicros) {
        this.wallMicros = wallMicros;
        this.monotonicMicros = monotonicMicros;
        long wall = wallMicros.getAsLong();
        long ticks = monotonicMicros.getAsLong();
        this.setting = new Setting(wall - ticks, ticks + CHECK_EVERY_MICROS, (byte) 0, wall, 0);
    }

    @Override
    public long getAsLong() {
        long ticks = monotonicMicros.getAsLong();
        return ticks + settingAt(ticks).offset();
    }

    /** This clock without its steps back: good for ages, and not for dates. */
    long steadyMicros() {
        long ticks = monotonicMicros.getAsLong();
        Setting current = settingAt(ticks);
        return ticks + current.offset() + current.setBackInAll();
    }

    /** A time belongs to this era if the era is the same before and after the time is read. */
    public byte era() {
        return setting.era();
    }

    /** The time to which the clock was last set back. */
    public long eraBegan() {
        return setting.eraBegan();
    }

    /** How far the clock was set back between two eras. */
    public synchronized long setBackSince(byte earlier, byte later) {
        return setBackByEra[Byte.toUnsignedInt(later)] - setBackByEra[Byte.toUnsignedInt(earlier)];
    }

    private Setting settingAt(long ticks) {
        Setting current = setting;
        return ticks < current.nextCheck() ? current : follow();
    }

    /** Reads the wall clock between two monotonic readings, so that a pause of this thread does not look like a step. */
    private synchronized Setting follow() {
        Setting old = setting;
        long before = monotonicMicros.getAsLong();
        if (before < old.nextCheck()) {
            return old;
        }
        long wall = wallMicros.getAsLong();
        long after = monotonicMicros.getAsLong();
        long nextCheck = after + CHECK_EVERY_MICROS;
        long lead = old.offset() - (wall - before);
        if (lead > MAX_LEAD_MICROS) {
            byte era = (byte) (old.era() + 1);
            setBackByEra[Byte.toUnsignedInt(era)] = old.setBackInAll() + lead;
            setting = new Setting(wall - before, nextCheck, era, wall, old.setBackInAll() + lead);
        } else {
            long offset = Math.max(old.offset(), wall - after);
            setting = new Setting(offset, nextCheck, old.era(), old.eraBegan(), old.setBackInAll());
        }
        return setting;
    }
}
