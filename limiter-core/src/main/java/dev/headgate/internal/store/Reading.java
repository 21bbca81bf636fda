package dev.headgate.internal.store;

import dev.headgate.internal.store.Step.Receipt;
import org.jspecify.annotations.Nullable;

/**
 * Where a counter stood after a step. Spans of time run from {@code atMicros}, which is on the store's clock.
 *
 * @param free whole permits that can be spent; negative in debt, and above the capacity after a grant
 * @param waitMicros 0 if the step fitted, else the time until it would, or {@link #NEVER}
 * @param receipt present if the step charged the counter
 */
public record Reading(
        Meter meter,
        long atMicros,
        long free,
        long waitMicros,
        long moreInMicros,
        long wholeInMicros,
        @Nullable Receipt receipt) {

    /** The wait of a step that waiting cannot help. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final long UNKNOWN = Long.MAX_VALUE;

    /** The reading of a counter that nobody could look at. */
    public static Reading unknown(Meter meter, @Nullable Receipt receipt) {
        return new Reading(meter, 0, UNKNOWN, 0, 0, 0, receipt);
    }

    public boolean known() {
        return free != UNKNOWN;
    }

    /** How many calls of this cost fit. A cost of 0 counts as 1. */
    public long callsLeft(long cost) {
        return Math.max(0, free) / Math.max(1, cost);
    }

    /** The time in which the whole capacity comes back. */
    public long windowMicros() {
        if (meter.followsCalendar()) {
            CalendarWindows.Span span = meter.windowAround(atMicros);
            return span.end() - span.start();
        }
        boolean refills = meter.kind() == Meter.Kind.BUCKET && meter.amount() > 0;
        return refills ? meter.refillMicros(meter.capacity()) : meter.windowMicros();
    }

    public Reading withFree(long other) {
        return new Reading(meter, atMicros, other, waitMicros, moreInMicros, wholeInMicros, receipt);
    }

    public Reading withReceipt(@Nullable Receipt other) {
        return new Reading(meter, atMicros, free, waitMicros, moreInMicros, wholeInMicros, other);
    }
}
