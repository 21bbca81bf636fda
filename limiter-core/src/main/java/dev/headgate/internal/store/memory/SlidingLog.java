package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step.Receipt;

/**
 * Every charge, until exactly one window after it.
 *
 * <p>The entries are in order of expiry and all weigh more than zero, or else there is a single negative one: an unspent
 * grant. A full log adds a charge to its newest entry and moves that up to now, which can refuse early but never admits
 * too much.
 */
final class SlidingLog extends GrowingCounter {
    static final int MAX_ENTRIES = 10_000;

    /** About twenty entries. */
    private static final int ORDINARY_BYTES = 160;

    private final LogEntries entries = new LogEntries();
    private long used;

    /** How far the clock was set back. Expiries are ahead of it by this much, so that receipts stay good. */
    private long lead;

    SlidingLog(Meter meter, long now) {
        super(meter, now);
    }

    @Override
    long extraBytes() {
        return Math.max(0, entries.heapBytes() - ORDINARY_BYTES);
    }

    @Override
    void setBack(long micros, long setTo) {
        lead += micros;
        super.setBack(micros, setTo);
    }

    @Override
    void elapse(long now) {
        while (!entries.isEmpty() && entries.firstExpiry() <= now + lead) {
            used -= entries.removeFirst();
        }
        if (entries.isEmpty()) {
            generation = NO_GENERATION;
        }
    }

    @Override
    long used() {
        return used;
    }

    @Override
    long timeUntil(long level) {
        return (level > 0 ? entries.expiryOf(used - level) : entries.lastExpiry()) - lead - time;
    }

    @Override
    long add(long amount, long lasting) {
        long expiry = expiry(lasting);
        long after = ExactMath.add(used, amount);
        if (after < 0) {
            entries.setFirstWeight(after);
        } else if (used < 0) {
            entries.clear();
            append(expiry, after);
        } else {
            append(expiry, after - used);
        }
        used = after;
        return expiry;
    }

    private long expiry(long lasting) {
        long expiry = time + lead + meter.windowMicros();
        Meter window = meter.endsWith();
        if (window == null) {
            return expiry;
        }
        long end = window.startsAtFirstUse() && lasting > 0
                ? time + lasting
                : window.windowAround(time).end();
        expiry = Math.min(expiry, end + lead);
        return entries.isEmpty() ? expiry : Math.max(expiry, entries.lastExpiry());
    }

    private void append(long expiry, long amount) {
        if (amount != 0) {
            boolean merges = !entries.isEmpty() && (entries.lastExpiry() == expiry || entries.size() >= MAX_ENTRIES);
            entries.addLast(expiry, merges ? entries.removeLast() + amount : amount);
        }
    }

    @Override
    void giveBack(long amount, Receipt receipt) {
        if (used >= 0) {
            used -= entries.reduce(receipt.mark(), amount);
        } else if (receipt.mark() >= entries.firstExpiry()) {
            used = ExactMath.add(used, -amount);
            entries.setFirstWeight(used);
        }
    }

    @Override
    void grant(long amount) {
        long after = ExactMath.add(used, -amount);
        if (after <= 0) {
            entries.clear();
            append(time + lead + meter.windowMicros(), after);
        } else {
            long left = amount;
            while (entries.firstWeight() <= left) {
                left -= entries.removeFirst();
            }
            entries.setFirstWeight(entries.firstWeight() - left);
        }
        used = after;
    }

    @Override
    void clear() {
        entries.clear();
        used = 0;
    }
}
