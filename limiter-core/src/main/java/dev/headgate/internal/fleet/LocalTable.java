package dev.headgate.internal.fleet;

import dev.headgate.internal.concurrent.Clocks;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.model.Window;
import dev.headgate.internal.store.redis.FleetScript;
import dev.headgate.internal.store.redis.FleetScript.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's copy of a table of interventions. Reading it takes no lock.
 *
 * <p>Of two rows with one id the later counts, in whatever order they come. So an intervention is ended by a later row
 * that holds none, which stays for as long as the intervention would have lasted, and a minute more.
 */
final class LocalTable {
    private static final Logger LOG = LoggerFactory.getLogger(LocalTable.class);
    private static final long KEPT_MICROS = Window.MINUTE;

    /** Its intervention is null if it holds none. */
    record Entry(
            long atMicros,
            long endMicros,
            long neededMicros,
            @Nullable Intervention what) {
        Intervention.Standing standing() {
            return new Intervention.Standing(
                    Objects.requireNonNull(what), Clocks.instant(atMicros), Clocks.instant(endMicros));
        }
    }

    private final int capacity;
    private final LongSupplier clock;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final Map<String, Integer> countByPolicy = new ConcurrentHashMap<>();
    private final LogThrottle unreadable = new LogThrottle();

    LocalTable(int capacity, LongSupplier clock) {
        this.capacity = capacity;
        this.clock = clock;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** False if none is in force under the policy. It may stay true for a while after the last has run out. */
    boolean hasAny(String policy) {
        return countByPolicy.containsKey(policy);
    }

    boolean hasAny() {
        return !countByPolicy.isEmpty();
    }

    @Nullable
    Entry inForce(String id) {
        Entry entry = entries.get(id);
        return entry != null && entry.what != null && entry.endMicros > clock.getAsLong() ? entry : null;
    }

    Stream<Entry> inForce() {
        long now = clock.getAsLong();
        return entries.values().stream().filter(entry -> entry.what != null && entry.endMicros > now);
    }

    boolean hasLaterThan(Row row) {
        Entry known = entries.get(row.id());
        return known != null && known.atMicros > row.atMicros();
    }

    /** Returns whether the row is news. */
    synchronized boolean put(Row row) {
        Entry old = entries.get(row.id());
        if (old != null && old.atMicros >= row.atMicros()) {
            return false;
        }
        Entry entry = new Entry(
                row.atMicros(),
                row.endMicros(),
                Math.max(row.neededMicros(), old == null ? 0 : old.neededMicros),
                parse(row));
        count(entry, 1);
        entries.put(row.id(), entry);
        if (old != null) {
            count(old, -1);
        }
        return true;
    }

    /** Writes rows as Redis would, for a limiter that has none. Null if there is no room. */
    synchronized @Nullable List<Row> write(FleetScript.Mode mode, List<Row> rows) {
        long now = clock.getAsLong();
        if (entries.size() >= 2 * capacity) {
            removeIf((id, entry) -> entry.endMicros <= now);
        }
        long room = capacity
                - (entries.size() + rows.size() <= capacity
                        ? entries.size()
                        : inForce().count());
        List<Row> written = new ArrayList<>();
        for (Row row : rows) {
            boolean inForce = inForce(row.id()) != null;
            boolean adds = row.endMicros() > 0 && !inForce;
            if (adds && room-- <= 0) {
                if (mode == FleetScript.Mode.ALL) {
                    return null;
                }
            } else if (inForce || mode != FleetScript.Mode.END) {
                Entry old = entries.get(row.id());
                written.add(new Row(
                        row.id(),
                        Math.max(now, old == null ? now : old.atMicros + 1),
                        now + row.endMicros(),
                        now + row.neededMicros(),
                        row.value()));
            }
        }
        written.forEach(this::put);
        return written;
    }

    private @Nullable Intervention parse(Row row) {
        try {
            return Intervention.parse(row.id(), row.value());
        } catch (RuntimeException e) {
            if (unreadable.isDue()) {
                LOG.error(
                        "A block or override in Redis cannot be read, and does not hold on this node. Is the node older than the others?",
                        e);
            }
            return null;
        }
    }

    private void count(Entry entry, int change) {
        if (entry.what != null) {
            countByPolicy.merge(
                    entry.what.caller().policy(), change, (before, more) -> before + more == 0 ? null : before + more);
        }
    }

    synchronized void removeIf(BiPredicate<String, Entry> gone) {
        entries.forEach((id, entry) -> {
            if (gone.test(id, entry)) {
                entries.remove(id);
                count(entry, -1);
            }
        });
    }

    /** Drops the rows that are no longer needed. If there are too many, that is all that have ended. */
    void sweep() {
        long longAgo = clock.getAsLong() - KEPT_MICROS;
        boolean crowded = entries.size() > 2 * capacity;
        removeIf((id, entry) -> entry.neededMicros < longAgo || (crowded && entry.endMicros < longAgo));
    }

    List<Row> rows(Predicate<String> ids) {
        return entries.entrySet().stream()
                .filter(row -> ids.test(row.getKey()))
                .map(row -> {
                    Entry entry = row.getValue();
                    return new Row(
                            row.getKey(),
                            entry.atMicros,
                            entry.endMicros,
                            entry.neededMicros,
                            entry.what == null ? "" : entry.what.text());
                })
                .toList();
    }
}
