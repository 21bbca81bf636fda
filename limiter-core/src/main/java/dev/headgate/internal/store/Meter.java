package dev.headgate.internal.store;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * One limit as the stores see it. A meter and a key name a counter.
 *
 * <p>Meters with the same {@link #id()} share their counters. It leaves out the amount, so usage survives a change of
 * plan. Meters are compared by identity: make one for each limit and keep it.
 */
public final class Meter {
    /** The arithmetic. The script knows these by their ordinals, which also open each value in Redis. */
    public enum Kind {
        BUCKET,
        FIXED_WINDOW,
        SLIDING_WINDOW,
        SLIDING_LOG,
        SLOTS
    }

    /** What decides while Redis does not. */
    public enum Fallback {
        LOCAL,
        ALLOW,
        DENY
    }

    private final String series;
    private final String source;
    private final String id;
    private final Kind kind;
    private final long amount;
    private final long capacity;
    private final long windowMicros;
    private final @Nullable CalendarWindows calendar;
    private final boolean exact;
    private final Fallback fallback;

    private Meter(Builder builder) {
        this.series = builder.series;
        this.source = builder.source;
        this.id = (builder.series + ' ' + builder.source).intern();
        this.kind = builder.kind;
        this.amount = builder.amount;
        this.capacity = builder.amount == 0 ? 0 : builder.capacity;
        this.windowMicros = builder.windowMicros;
        this.calendar = builder.calendar;
        this.exact = builder.exact;
        this.fallback = builder.fallback;
    }

    /**
     * Starts a meter.
     *
     * @param series names the policy, limit, algorithm and window; the policy comes first, up to a colon
     * @param windowMicros for slots, how long one stays taken without being renewed
     */
    public static Builder of(String series, Kind kind, long amount, long windowMicros) {
        return new Builder(series, kind, amount, windowMicros);
    }

    public String series() {
        return series;
    }

    public String source() {
        return source;
    }

    public String id() {
        return id;
    }

    public Kind kind() {
        return kind;
    }

    public long amount() {
        return amount;
    }

    /** The most that can be spent at once. */
    public long capacity() {
        return capacity;
    }

    public long windowMicros() {
        return windowMicros;
    }

    public boolean exact() {
        return exact;
    }

    public Fallback fallback() {
        return fallback;
    }

    public boolean followsCalendar() {
        return calendar != null;
    }

    /** The fixed window that holds this time. */
    public CalendarWindows.Span windowAround(long micros) {
        if (calendar != null) {
            return calendar.around(micros);
        }
        long start = micros - Math.floorMod(micros, windowMicros);
        return new CalendarWindows.Span(start, start + windowMicros);
    }

    /** How long a bucket takes to refill this many permits. */
    public long refillMicros(long permits) {
        return Math.min(
                ExactMath.MAX_WAIT_MICROS, ExactMath.multiplyDivideUp(permits, windowMicros, Math.max(1, amount)));
    }

    /** How many whole permits a bucket refills in this time. */
    public long refillIn(long micros) {
        return ExactMath.multiplyDivide(micros, amount, windowMicros);
    }

    @Override
    public String toString() {
        return id;
    }

    /** The optional parts of a meter. */
    public static final class Builder {
        private final String series;
        private final Kind kind;
        private final long amount;
        private final long windowMicros;
        private String source = "";
        private long capacity;
        private @Nullable CalendarWindows calendar;
        private boolean exact;
        private Fallback fallback = Fallback.LOCAL;

        private Builder(String series, Kind kind, long amount, long windowMicros) {
            this.series = series;
            this.kind = kind;
            this.amount = amount;
            this.capacity = amount;
            this.windowMicros = windowMicros;
        }

        /** Where the keys come from. Equal keys from different sources have different counters. */
        public Builder source(String source) {
            this.source = source;
            return this;
        }

        public Builder capacity(long capacity) {
            this.capacity = capacity;
            return this;
        }

        public Builder calendar(ZoneId zone, ChronoUnit unit, int count, int firstDayOfMonth) {
            this.calendar = new CalendarWindows(zone, unit, count, firstDayOfMonth);
            return this;
        }

        /** Whether Redis makes every decision, with no lease and no remembered refusal. */
        public Builder exact(boolean exact) {
            this.exact = exact;
            return this;
        }

        public Builder fallback(Fallback fallback) {
            this.fallback = fallback;
            return this;
        }

        public Meter build() {
            return new Meter(this);
        }
    }
}
