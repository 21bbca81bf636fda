package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.observe.Account;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The callers with the most calls in the last five to ten minutes, in bounded memory.
 *
 * <p>Each five minutes have a table. When it is full its lighter half is dropped, and newcomers start from the weight
 * at which it was cut, since they may have been dropped before. That weight never passes 1/256 of all the calls, so a
 * caller with more stays. Counts are of the calls since a caller was last let in: too low by at most that weight, and
 * never too high.
 */
final class TopCallers {
    static final int CAPACITY = 512;

    private static final long PERIOD_MICROS = 300_000_000;

    /** The limit is the one that last refused the caller, if any has. */
    record Row(
            Account account,
            long calls,
            long refused,
            @Nullable String limit) {
        Row then(Row later) {
            return new Row(
                    later.account,
                    calls + later.calls,
                    refused + later.refused,
                    later.limit != null ? later.limit : limit);
        }
    }

    private record Tables(long period, Table current, Table previous) {}

    private volatile Tables tables = new Tables(Long.MIN_VALUE, new Table(), new Table());

    /** The limit is null for a call that no limit refused. */
    void add(long nowMicros, Account account, @Nullable String limit) {
        at(nowMicros).current.add(account, limit);
    }

    /** The heaviest first. */
    List<Row> rows(long nowMicros) {
        Tables now = at(nowMicros);
        Map<Object, Row> rows = new HashMap<>();
        for (Table table : List.of(now.previous, now.current)) {
            table.entries.forEach((holder, entry) -> rows.merge(holder, entry.row(), Row::then));
        }
        return rows.values().stream()
                .sorted(Comparator.comparingLong(Row::calls).reversed())
                .toList();
    }

    private Tables at(long nowMicros) {
        long period = Math.floorDiv(nowMicros, PERIOD_MICROS);
        Tables known = tables;
        return known.period == period ? known : turn(period);
    }

    private synchronized Tables turn(long period) {
        Tables known = tables;
        // A thread that read the clock just before the turn must not turn the tables back.
        if (known.period != period && known.period != period + 1) {
            tables = new Tables(period, new Table(), known.period == period - 1 ? known.current : new Table());
        }
        return tables;
    }

    private static final class Table {
        final Map<Object, Entry> entries = new ConcurrentHashMap<>();
        private final ReentrantLock cutting = new ReentrantLock();
        private volatile long floor;

        void add(Account account, @Nullable String limit) {
            Object holder = account.holder();
            Entry entry = entries.get(holder);
            if (entry == null) {
                if (entries.size() >= CAPACITY && !cut()) {
                    return;
                }
                entry = entries.computeIfAbsent(holder, newcomer -> new Entry(account.compact(), floor));
            }
            entry.count(account, limit);
        }

        /** False if another thread is at it: no call waits for this, and the newcomer's call then goes uncounted. */
        private boolean cut() {
            if (!cutting.tryLock()) {
                return false;
            }
            try {
                long[] weights = entries.values().stream()
                        .mapToLong(Entry::weight)
                        .sorted()
                        .toArray();
                if (weights.length >= CAPACITY) {
                    long median = weights[weights.length / 2];
                    floor = median;
                    entries.values().removeIf(entry -> entry.weight() <= median);
                }
                return true;
            } finally {
                cutting.unlock();
            }
        }
    }

    private static final class Entry {
        private final long floor;
        private final LongAdder calls = new LongAdder();
        private final LongAdder refused = new LongAdder();
        private volatile Account account;
        private volatile @Nullable String limit;

        Entry(Account account, long floor) {
            this.account = account;
            this.floor = floor;
        }

        void count(Account latest, @Nullable String refuser) {
            calls.increment();
            account = latest.compact();
            if (refuser != null) {
                refused.increment();
                limit = refuser;
            }
        }

        long weight() {
            return floor + calls.sum();
        }

        Row row() {
            return new Row(account, calls.sum(), refused.sum(), limit);
        }
    }
}
