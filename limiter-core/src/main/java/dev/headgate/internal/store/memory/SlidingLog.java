package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step.Receipt;
import java.util.ArrayDeque;
import java.util.Iterator;

/**
 * Every charge, until exactly one window after it.
 *
 * <p>The entries are in order of expiry and all weigh more than zero, or else there is a single negative one: an unspent
 * grant. A full log adds a charge to its newest entry and moves that up to now, which can refuse early but never admits
 * too much.
 */
final class SlidingLog extends Counter {
    static final int MAX_ENTRIES = 10_000;

    private final ArrayDeque<Entry> entries = new ArrayDeque<>(2);
    private long used;

    SlidingLog(Meter meter, long now) {
        super(meter, now);
    }

    @Override
    void elapse(long now) {
        while (!entries.isEmpty() && entries.getFirst().expiry <= now) {
            used -= entries.removeFirst().weight;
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
        if (level > 0) {
            long left = used;
            for (Entry entry : entries) {
                left -= entry.weight;
                if (left <= level) {
                    return entry.expiry - time;
                }
            }
        }
        return entries.getLast().expiry - time;
    }

    @Override
    long add(long amount, long slot) {
        long expiry = expiry();
        long after = ExactMath.add(used, amount);
        if (after < 0) {
            entries.getFirst().weight = after;
        } else if (used < 0) {
            entries.clear();
            append(expiry, after);
        } else {
            append(expiry, after - used);
        }
        used = after;
        return expiry;
    }

    private long expiry() {
        long expiry = time + meter.windowMicros();
        Meter window = meter.endsWith();
        if (window == null) {
            return expiry;
        }
        expiry = Math.min(expiry, window.windowAround(time).end());
        return entries.isEmpty() ? expiry : Math.max(expiry, entries.getLast().expiry);
    }

    private void append(long expiry, long weight) {
        if (weight == 0) {
            return;
        }
        Entry newest = entries.peekLast();
        if (newest != null && (newest.expiry == expiry || entries.size() >= MAX_ENTRIES)) {
            newest.expiry = expiry;
            newest.weight += weight;
        } else {
            entries.addLast(new Entry(expiry, weight));
        }
    }

    @Override
    void giveBack(long amount, Receipt receipt) {
        if (used < 0) {
            Entry grant = entries.getFirst();
            if (receipt.mark() >= grant.expiry) {
                used = ExactMath.add(used, -amount);
                grant.weight = used;
            }
            return;
        }
        for (Iterator<Entry> newestFirst = entries.descendingIterator(); newestFirst.hasNext(); ) {
            Entry entry = newestFirst.next();
            if (entry.expiry <= receipt.mark()) {
                long credit = entry.expiry == receipt.mark() ? Math.min(amount, entry.weight) : 0;
                used -= credit;
                entry.weight -= credit;
                if (entry.weight == 0) {
                    newestFirst.remove();
                }
                return;
            }
        }
    }

    @Override
    void grant(long amount) {
        long after = ExactMath.add(used, -amount);
        if (after <= 0) {
            entries.clear();
            append(time + meter.windowMicros(), after);
        } else {
            long left = amount;
            while (entries.getFirst().weight <= left) {
                left -= entries.removeFirst().weight;
            }
            entries.getFirst().weight -= left;
        }
        used = after;
    }

    @Override
    void clear() {
        entries.clear();
        used = 0;
    }

    private static final class Entry {
        long expiry;
        long weight;

        Entry(long expiry, long weight) {
            this.expiry = expiry;
            this.weight = weight;
        }
    }
}
