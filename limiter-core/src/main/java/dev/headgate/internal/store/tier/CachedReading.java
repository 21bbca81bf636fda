package dev.headgate.internal.store.tier;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step.Receipt;
import org.jspecify.annotations.Nullable;

/**
 * What Redis said of a counter, and what follows from that a little later if nobody has touched the counter since.
 *
 * <p>Waits run from the reply's arrival, so they are never too short. Its age runs from the request, so it is never
 * trusted for too long.
 *
 * @param need what the step needed, which the reading's wait is for
 * @param epoch the state's count of local adjustments when the request was sent
 * @param refusing whether Redis has been refusing calls on this counter
 */
record CachedReading(Reading reading, long need, long sentMicros, long arrivedMicros, int epoch, boolean refusing) {
    /** How long a cached reading can stand in for Redis. */
    static final long LIFE_MICROS = 1_000_000;

    /** A wait that cannot be worked out from here. */
    static final long UNSURE = -1;

    Meter meter() {
        return reading.meter();
    }

    /** What is in use, as far as can be told. */
    long usedAt(long now) {
        return reading.usedAfter(Math.max(0, now - arrivedMicros));
    }

    /** How long a take must wait: 0, a time, {@link Reading#NEVER} or {@link #UNSURE}. */
    long waitFor(long wanted, long now) {
        long wait = waitOnArrival(wanted);
        long own = wait == UNSURE || wait == Reading.NEVER ? wait : left(wait, now);
        long lockedOut = lockoutLeft(now);
        return lockedOut == 0 ? own : Math.max(lockedOut, own == UNSURE ? left(reading.wholeInMicros(), now) : own);
    }

    long lockoutLeft(long now) {
        return left(reading.lockoutLeftMicros(), now);
    }

    /** Whether it tells of a lock-out that is over, so that its wait says nothing of the limit. */
    boolean outlivedLockout(long now) {
        return reading.lockout() != null && lockoutLeft(now) == 0;
    }

    private long waitOnArrival(long wanted) {
        Meter meter = meter();
        if (wanted == need && reading.waitMicros() > 0) {
            return reading.waitMicros();
        }
        if (meter.amount() == 0) {
            return UNSURE;
        }
        if (wanted <= reading.free()) {
            return 0;
        }
        if (wanted > meter.capacity()) {
            return Reading.NEVER;
        }
        long beyondNext = wanted - (Math.max(0, reading.free()) + 1);
        if (beyondNext == 0 || meter.kind() == Meter.Kind.FIXED_WINDOW) {
            return reading.moreInMicros();
        }
        return beyondNext > 0 && meter.kind() == Meter.Kind.BUCKET
                ? Math.min(reading.wholeInMicros(), reading.moreInMicros() + meter.refillMicros(beyondNext))
                : UNSURE;
    }

    /** For a take whose wait is unsure: a wait that is surely enough if it surely does not fit, else unsure. */
    long ampleWaitFor(long wanted, long now) {
        boolean surelyRefused = (wanted > need && left(reading.waitMicros(), now) > 0)
                || (wanted > reading.free() && wanted > 0 && left(reading.moreInMicros(), now) > 0);
        return surelyRefused ? left(reading.wholeInMicros(), now) : UNSURE;
    }

    /** The reading as of now, with the permits that this node holds in leases counted as free. */
    Reading readingAt(long now, long held, long waitMicros, @Nullable Receipt receipt) {
        Meter meter = meter();
        long age = Math.max(0, now - arrivedMicros);
        long inRedis = meter.capacity() - usedAt(now);
        long free = withHeld(meter, inRedis, held);
        long wholeIn = left(reading.wholeInMicros(), now);
        long moreIn = left(reading.moreInMicros(), now);
        if (moreIn == 0 && wholeIn > 0) {
            moreIn = Math.min(wholeIn, meter.refillMicros(1));
        }
        Reading aged = new Reading(meter, reading.atMicros() + age, free, waitMicros, moreIn, wholeIn, receipt)
                .withReserved(reading.reserved(), null);
        long lockedOut = lockoutLeft(now);
        return lockedOut == 0 ? aged : aged.during(new Reading.Lockout(lockedOut, false), waitMicros);
    }

    /** Leased permits may have refilled in Redis since, so they never lift what is free past the capacity. */
    static long withHeld(Meter meter, long free, long held) {
        return Math.max(free, Math.min(meter.capacity(), free + held));
    }

    private long left(long span, long now) {
        return Math.max(0, span - Math.max(0, now - arrivedMicros));
    }
}
