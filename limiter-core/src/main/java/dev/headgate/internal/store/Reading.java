package dev.headgate.internal.store;

import dev.headgate.internal.store.Step.Receipt;
import org.jspecify.annotations.Nullable;

/**
 * Where a counter stood after a step. Spans of time run from {@code atMicros}, which is on the store's clock.
 *
 * @param free whole permits that can be spent; negative in debt, and above the capacity after a grant
 * @param waitMicros 0 if the step fitted, else the time until it would, or {@link #NEVER}
 * @param receipt present if the step charged the counter
 * @param reserved how much of what is used may still come back
 * @param reservation present if the step reserved its charge
 * @param cause why the step must wait, if it must; {@link Cause#UNKNOWN_USE} also marks a step that fitted a guess
 * @param lockout present while the key is locked out. The wait of a take is then no shorter than that.
 */
public record Reading(
        Meter meter,
        long atMicros,
        long free,
        long waitMicros,
        long moreInMicros,
        long wholeInMicros,
        @Nullable Receipt receipt,
        long reserved,
        @Nullable Receipt reservation,
        Cause cause,
        @Nullable Lockout lockout) {
    /** What is left of a lock-out, and whether this step has started it. */
    public record Lockout(long leftMicros, boolean started) {}

    /** Why a step does not fit. If that is a reservation or a guess, its wait is only when to ask again. */
    public enum Cause {
        SPENT(NEVER),
        /** An earlier refusal has locked the key out. */
        LOCKED_OUT(NEVER),
        /** An operator has blocked the key. */
        BLOCKED(NEVER),
        /** It would fit if the reservations came back. */
        RESERVED(1_000_000),
        /** The limit is a guess, since the caller's plan could not be looked up. */
        UNKNOWN_PLAN(5_000_000),
        /** Redis does not answer, and this node has used up its share, or its allowance for an unknown counter. */
        UNKNOWN_USE(5_000_000);

        private final long longestWaitMicros;

        Cause(long longestWaitMicros) {
            this.longestWaitMicros = longestWaitMicros;
        }

        public boolean isGuess() {
            return this == UNKNOWN_PLAN || this == UNKNOWN_USE;
        }
    }

    public Reading(
            Meter meter,
            long atMicros,
            long free,
            long waitMicros,
            long moreInMicros,
            long wholeInMicros,
            @Nullable Receipt receipt) {
        this(meter, atMicros, free, waitMicros, moreInMicros, wholeInMicros, receipt, 0, null, Cause.SPENT, null);
    }

    /** The wait of a step that waiting cannot help. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final long UNKNOWN = Long.MAX_VALUE;

    /** The reading of a counter that nobody could look at. */
    public static Reading unknown(Meter meter, @Nullable Receipt receipt) {
        return new Reading(meter, 0, UNKNOWN, 0, 0, 0, receipt);
    }

    /** What a blocked caller is told, in place of any counter's reading. */
    public static Reading blocked(Meter meter, long atMicros, long leftMicros) {
        return new Reading(meter, atMicros, 0, leftMicros, leftMicros, leftMicros, null).refusedFor(Cause.BLOCKED);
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
        return new Reading(
                meter,
                atMicros,
                other,
                waitMicros,
                moreInMicros,
                wholeInMicros,
                receipt,
                reserved,
                reservation,
                cause,
                lockout);
    }

    public Reading withReceipt(@Nullable Receipt other) {
        return new Reading(
                meter,
                atMicros,
                free,
                waitMicros,
                moreInMicros,
                wholeInMicros,
                other,
                reserved,
                reservation,
                cause,
                lockout);
    }

    /** What was reserved may have refilled since, so no more of it counts than is used. */
    public Reading withReserved(long amount, @Nullable Receipt own) {
        long part = known() ? Math.max(0, Math.min(amount, meter.capacity() - free)) : 0;
        return part == reserved && own == null && reservation == null
                ? this
                : new Reading(
                        meter,
                        atMicros,
                        free,
                        waitMicros,
                        moreInMicros,
                        wholeInMicros,
                        receipt,
                        part,
                        own,
                        cause,
                        lockout);
    }

    public Reading withWait(long other) {
        return waiting(other, cause, lockout);
    }

    /** This refusal, for a cause that may pass sooner than its wait. */
    public Reading refusedFor(Cause other) {
        return waiting(Math.min(waitMicros, other.longestWaitMicros), other, lockout);
    }

    /** This reading, of a key that is locked out. A take has that for its cause, unless it has started the lock-out. */
    public Reading during(Lockout current, long wait) {
        return waiting(wait, wait > 0 && !current.started() ? Cause.LOCKED_OUT : cause, current);
    }

    private Reading waiting(long wait, Cause why, @Nullable Lockout current) {
        return new Reading(
                meter, atMicros, free, wait, moreInMicros, wholeInMicros, receipt, reserved, reservation, why, current);
    }

    /** What is left of the key's lock-out, or 0. */
    public long lockoutLeftMicros() {
        return lockout == null ? 0 : lockout.leftMicros();
    }

    /** What can be spent just now, which during a lock-out is nothing. */
    public long remaining() {
        return lockout == null ? Math.max(0, free) : 0;
    }

    /** What is known to be used and cannot come back. Of a counter whose use is a guess, that is nothing. */
    public long spent() {
        return cause == Cause.UNKNOWN_USE ? 0 : meter.capacity() - free - reserved;
    }

    /** What is in use a while later, if nobody has touched the counter. Between its steps, a sliding one does not move. */
    public long usedAfter(long micros) {
        long used = meter.capacity() - free;
        if (used <= 0 || meter.capacity() == 0) {
            return micros < meter.windowMicros() ? used : 0;
        }
        if (micros >= wholeInMicros) {
            return 0;
        }
        if (micros < moreInMicros) {
            return used;
        }
        long refilled = meter.kind() == Meter.Kind.BUCKET ? meter.refillIn(micros - moreInMicros) : 0;
        return Math.max(0, Math.min(used, meter.capacity()) - 1 - refilled);
    }
}
