package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Step.Receipt;

/**
 * The token bucket and the leaky bucket, which differ only in their default capacity.
 *
 * <p>The level is exactly {@code used - refilled / window}: the part of a permit that has refilled is carried, never
 * rounded. Time that has passed refills at the rate that was in force while it passed.
 */
final class Bucket extends Counter {
    private long used;

    /** Below one window. While {@code used} is negative, it holds the age of the grant, which lasts a window. */
    private long refilled;

    /** All that this generation has been charged. A receipt's mark is this sum just after its charge. */
    private long added;

    Bucket(Meter meter, long now) {
        super(meter, now);
    }

    Bucket(Meter meter, long time, long used, long refilled) {
        super(meter, time);
        this.used = used;
        this.refilled = refilled;
    }

    /** Asks for one permit and writes the answer in a snapshot. If it would not fit there, charges nothing and says so. */
    boolean takeOne(Meter limit, long now, BucketSnapshot snapshot) {
        advance(now);
        boolean spent = used >= limit.capacity();
        long age = generation == NO_GENERATION ? 0 : Math.abs(time - generation);
        if (limit != meter
                || !BucketSnapshot.holds(used, refilled)
                || (spent ? time > now : !BucketSnapshot.holds(added, age))) {
            return false;
        }
        refused = spent;
        if (!spent) {
            begin();
            add(1, 0);
        }
        snapshot.write(time, used, refilled, spent, added, generation);
        return true;
    }

    private long rate() {
        return Math.max(1, meter.amount());
    }

    @Override
    boolean adopts(Step step) {
        boolean looksBack = step.operation() == Operation.PEEK || step.operation() == Operation.REFUND;
        return used == 0 || (!looksBack && step.meter().amount() > 0);
    }

    @Override
    void elapse(long now) {
        long elapsed = now - time;
        long window = meter.windowMicros();
        if (used < 0) {
            refilled += elapsed;
            if (refilled < window) {
                return;
            }
        } else if (used > 0) {
            long permits = ExactMath.multiplyDivide(elapsed, rate(), window);
            refilled += ExactMath.remainder(elapsed, rate(), window, permits);
            if (refilled >= window) {
                refilled -= window;
                permits++;
            }
            used -= permits;
            if (used > 0) {
                return;
            }
        }
        clear();
        generation = NO_GENERATION;
    }

    @Override
    long used() {
        return used;
    }

    @Override
    long timeUntil(long level) {
        long window = meter.windowMicros();
        long micros = ExactMath.multiplyDivide(used - level, window, rate());
        return micros - Math.floorDiv(refilled - ExactMath.remainder(used - level, window, rate(), micros), rate());
    }

    @Override
    long add(long amount, long slot) {
        if (used < 0 && used + amount >= 0) {
            refilled = 0;
        }
        used = ExactMath.add(used, amount);
        if (added + amount > ExactMath.MAX_USED) {
            added = 0;
            renew();
        }
        added += amount;
        return added;
    }

    /**
     * Credits only what has not refilled in the meantime: no more than the lowest level since the charge, or the same
     * permits would be handed out twice. Two bounds on that level are known, and the higher serves: the level now, less
     * all that was added since; and the charge itself, less all that has refilled since.
     */
    @Override
    void giveBack(long amount, Receipt receipt) {
        long window = meter.windowMicros();
        long elapsed = Math.max(0, time - receipt.atMicros());
        if (used < 0) {
            // Nothing refills while a grant is unspent, so a charge that came out of the grant still counts in full.
            if (elapsed <= refilled) {
                used = ExactMath.add(used, -amount);
            }
            return;
        }
        long permits = ExactMath.multiplyDivide(elapsed, rate(), window);
        Level charge = new Level(receipt.amount() - permits, ExactMath.remainder(elapsed, rate(), window, permits));
        Level older = new Level(used - (added - receipt.mark()), refilled);
        Level credit = (older.isBelow(charge) ? charge : older)
                .atMost(new Level(amount, 0))
                .atMost(new Level(used, refilled));
        if (credit.whole() > 0) {
            used -= credit.whole();
            refilled -= credit.less();
            if (refilled < 0) {
                refilled += window;
                used++;
            }
        }
    }

    @Override
    void grant(long amount) {
        used = ExactMath.add(used, -amount);
        if (used <= 0) {
            refilled = 0;
        }
    }

    @Override
    void clear() {
        used = 0;
        refilled = 0;
        added = 0;
    }

    /** The quantity {@code whole - less / window}. */
    private record Level(long whole, long less) {
        boolean isBelow(Level other) {
            return whole < other.whole || (whole == other.whole && less > other.less);
        }

        Level atMost(Level other) {
            return other.isBelow(this) ? other : this;
        }
    }
}
