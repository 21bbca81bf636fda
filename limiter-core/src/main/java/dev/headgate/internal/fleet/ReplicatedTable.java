package dev.headgate.internal.fleet;

import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.redis.FleetScript;
import dev.headgate.internal.store.redis.FleetScript.Cursor;
import dev.headgate.internal.store.redis.FleetScript.Mode;
import dev.headgate.internal.store.redis.FleetScript.Page;
import dev.headgate.internal.store.redis.FleetScript.Row;
import dev.headgate.internal.store.redis.FleetScript.State;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table in Redis of which this node keeps a whole copy, so that reading it costs no call. Without Redis the copy is all.
 *
 * <p>The node asks for the changes since the last that it has seen, so it cannot miss one. If Redis has lost what the node
 * has seen, in a restart or a failover, the node writes its copy back. Where copies differ, the later row counts.
 */
final class ReplicatedTable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicatedTable.class);
    private static final int MAX_DEFERRED = 10_000;

    /** Hears of what a sync has brought. */
    interface Changes {

        void heard(List<String> newRowIds, boolean mayHaveMissedSome);
    }

    final LocalTable copy;

    private final String name;
    private final int capacity;
    private final @Nullable FleetScript redis;

    /** Written by this node, and not yet read back. */
    private final Set<String> unread = ConcurrentHashMap.newKeySet();

    private final Map<String, Row> deferred = new ConcurrentHashMap<>();
    private final LogThrottle losses = new LogThrottle();
    private Cursor cursor = Cursor.START;

    /** While the table is read from its start: when that began, and the rows so far. */
    private long loadingSinceMicros;

    private @Nullable Set<String> loaded;

    ReplicatedTable(String name, int capacity, @Nullable FleetScript redis, LongSupplier clock) {
        this.name = name;
        this.capacity = capacity;
        this.redis = redis;
        this.copy = new LocalTable(capacity, clock);
    }

    /**
     * Writes new rows. They hold here once this returns.
     *
     * @return false if there is no room
     * @throws RemoteFailure if Redis has not confirmed it
     */
    boolean write(Mode mode, List<Row> rows) {
        if (redis == null) {
            return copy.write(mode, rows) != null;
        }
        List<Row> written = redis.write(name, capacity, mode, rows);
        for (Row row : written == null ? List.<Row>of() : written) {
            if (copy.put(row)) {
                unread.add(row.id());
            }
        }
        return written != null;
    }

    /** Writes a row soon if there is room, and never waits. False if too many are waiting for that. */
    boolean writeLater(Row row) {
        if (redis == null) {
            return write(Mode.SOME, List.of(row));
        }
        if (deferred.size() >= MAX_DEFERRED) {
            return false;
        }
        deferred.put(row.id(), row);
        return true;
    }

    /** Sends what {@link #writeLater} has kept. */
    void flush() {
        for (int calls = deferred.size() / FleetScript.PAGE; calls >= 0 && !deferred.isEmpty(); calls--) {
            List<Row> rows = deferred.values().stream().limit(FleetScript.PAGE).toList();
            // One that is kept again while this is on its way must be sent again.
            rows.forEach(row -> deferred.remove(row.id(), row));
            try {
                write(Mode.SOME, rows);
            } catch (RemoteFailure e) {
                rows.forEach(row -> deferred.putIfAbsent(row.id(), row));
                throw e;
            }
        }
    }

    /** Brings the copy up to date. It throws a {@link RemoteFailure} if it cannot, and the next call goes on from there. */
    synchronized void sync(Changes changes) {
        if (redis == null) {
            return;
        }
        Set<String> expected = new HashSet<>(unread);
        Set<String> missing = new HashSet<>(expected);
        Page page;
        do {
            long askedMicros = redis.nowMicros();
            page = redis.read(name, cursor);
            boolean missedSome = page.state() != State.FOLLOWS && !cursor.equals(Cursor.START);
            if (page.state() == State.LOST && copy.inForce().findAny().isPresent() && losses.isDue()) {
                LOG.warn(
                        "Redis has lost {}, in a restart, a failover or a flush. This node writes back those that it knows",
                        name);
            }
            if (page.state() == State.LOST && !copy.isEmpty()) {
                List<Row> known = copy.rows(id -> true);
                known.forEach(row -> unread.add(row.id()));
                restore(redis, known);
                // What has been written back is not in this page.
                cursor = Cursor.START;
                changes.heard(List.of(), true);
                return;
            }
            if (page.state() != State.FOLLOWS) {
                loaded = new HashSet<>();
                loadingSinceMicros = askedMicros;
            }
            List<String> news = new ArrayList<>();
            for (Row row : page.rows()) {
                if (!copy.hasLaterThan(row)) {
                    missing.remove(row.id());
                }
                if (loaded != null) {
                    loaded.add(row.id());
                }
                if (copy.put(row)) {
                    news.add(row.id());
                }
            }
            cursor = page.next();
            changes.heard(news, missedSome && page.state() == State.ANEW);
        } while (page.hasMore());
        Set<String> writtenBack = missing.isEmpty() ? Set.of() : restore(redis, copy.rows(missing::contains));
        Set<String> all = loaded;
        if (all != null && !copy.isEmpty()) {
            copy.removeIf(
                    (id, entry) -> entry.atMicros() < loadingSinceMicros && !all.contains(id) && !unread.contains(id));
        }
        loaded = null;
        expected.removeAll(writtenBack);
        unread.removeAll(expected);
    }

    /** Returns the ids of those that Redis lacked. */
    private Set<String> restore(FleetScript redis, List<Row> rows) {
        Set<String> written = new HashSet<>();
        for (int from = 0; from < rows.size(); from += FleetScript.PAGE) {
            List<Row> some = rows.subList(from, Math.min(rows.size(), from + FleetScript.PAGE));
            Objects.requireNonNull(redis.write(name, capacity, Mode.RESTORE, some))
                    .forEach(row -> written.add(row.id()));
        }
        return written;
    }
}
