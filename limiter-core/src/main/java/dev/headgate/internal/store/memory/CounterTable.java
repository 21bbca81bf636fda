package dev.headgate.internal.store.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Meter;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bounded number of counters, in one Caffeine cache for each meter id, so that a look-up builds no key.
 *
 * <p>Forgetting a counter hands its caller free quota, and Caffeine's own eviction goes by popularity, which would let a
 * flood of one-off keys free every exhausted client. So a sweep goes over the counters instead. It always removes those
 * that are as good as new. When the table is full it also removes those that are worth least, by a threshold that the
 * previous pass found. Held slots are never removed.
 *
 * <p>A thread that finds the table full moves the sweep on a bounded distance, if no other thread is doing so. It waits for
 * the sweep only when the table is a quarter over its bound.
 */
final class CounterTable {
    private static final Logger LOG = LoggerFactory.getLogger(CounterTable.class);

    /** Worths from 1 to this say how much of the capacity is used; 0 is a counter as good as new. */
    private static final int NEARLY_SPENT = 16;

    private static final int EXHAUSTED = 17;
    private static final int EXHAUSTED_AND_REFUSED = 18;
    private static final int HOLDS_SLOTS = 19;

    /** The threshold is set so that at least one counter in this many can go, which keeps the search for one short. */
    private static final int EVICTABLE_ONE_IN = 16;

    private static final int VISITS_FOR_ROOM = 256;
    private static final int SWEEP_PASS_SECONDS = 30;
    private static final long SECOND = 1_000_000;

    private final Map<String, Cache<String, Counter>> tables = new ConcurrentHashMap<>();

    /** Shared while a counter joins a cache, and exclusive while an empty cache is dropped, so that one stays empty. */
    private final StampedLock joining = new StampedLock();

    private final AtomicInteger size = new AtomicInteger();
    private final AtomicBoolean sweeping = new AtomicBoolean();
    private final LongSupplier clock;
    private final Ticker ticker;
    private final int maxKeys;
    private final LogThrottle warnings;

    // The sweep's position, and all below it, is guarded by this lock.
    private final ReentrantLock sweepLock = new ReentrantLock();
    private final int[] worthsThisPass = new int[HOLDS_SLOTS + 1];
    private Iterator<Cache<String, Counter>> nextTables = Collections.emptyIterator();
    private Iterator<Map.Entry<String, Counter>> nextCounters = Collections.emptyIterator();
    private Map<String, Counter> currentTable = Map.of();
    private int threshold;
    private long evictions;

    CounterTable(LongSupplier clock, Ticker ticker, int maxKeys) {
        this.clock = clock;
        this.ticker = ticker;
        this.maxKeys = maxKeys;
        this.warnings = new LogThrottle(ticker);
    }

    /** A key's counter. If there is none, a new one, which joins the table only if {@code keep} is set. */
    Counter find(Meter meter, String key, long now, boolean keep) {
        Cache<String, Counter> table = tables.get(meter.id());
        Counter counter = table == null ? null : table.getIfPresent(key);
        if (counter != null) {
            return counter;
        }
        Counter created = create(meter, now);
        return keep ? insert(meter, key, created) : created;
    }

    private static Counter create(Meter meter, long now) {
        return switch (meter.kind()) {
            case BUCKET -> new Bucket(meter, now);
            case FIXED_WINDOW -> new FixedWindow(meter, now);
            case SLIDING_WINDOW -> new SlidingWindow(meter, now);
            case SLIDING_LOG -> new SlidingLog(meter, now);
            case SLOTS -> new Slots(meter, now);
        };
    }

    /** A meter's counters, if it has any. A cache that runs empty may be dropped, and never gets a counter again. */
    @Nullable
    Cache<String, Counter> tableOf(Meter meter) {
        return tables.get(meter.id());
    }

    private Counter insert(Meter meter, String key, Counter created) {
        long stamp = joining.readLock();
        try {
            Counter raced = tables.computeIfAbsent(
                            meter.id(), id -> Caffeine.newBuilder().build())
                    .asMap()
                    .putIfAbsent(key, created);
            if (raced != null) {
                return raced;
            }
        } finally {
            joining.unlockRead(stamp);
        }
        size.incrementAndGet();
        sweepLater();
        return created;
    }

    /** Evicts if the table is over its bound. The caller holds no counter's lock. */
    void makeRoom() {
        int excess = size.get() - maxKeys;
        if (excess <= 0) {
            return;
        }
        if (excess > maxKeys / 4) {
            sweepLock.lock();
        } else if (!sweepLock.tryLock()) {
            return;
        }
        long evicted;
        try {
            long before = evictions;
            long now = clock.getAsLong();
            for (int visits = 0; visits < VISITS_FOR_ROOM && size.get() > maxKeys; visits++) {
                visit(now, threshold);
            }
            if (evictions == before || !warnings.isDue()) {
                return;
            }

            evicted = evictions;
        } finally {
            sweepLock.unlock();
        }
        LOG.warn(
                "There is room for {} counters in this JVM and more are in use. The least used are being forgotten, {}"
                        + " so far, which gives their callers fresh quota; raise local.max-keys",
                maxKeys,
                evicted);
    }

    private void sweepLater() {
        if (!sweeping.get() && sweeping.compareAndSet(false, true)) {
            ticker.schedule(SECOND, this::sweep);
        }
    }

    private void sweep() {
        int counters = size.get();
        long now = clock.getAsLong();
        int visits = Math.min(counters + 1, Math.max(1000, counters / SWEEP_PASS_SECONDS));
        // The lock is taken for each counter, so that a caller who needs room never waits for long.
        for (int i = 0; i < visits; i++) {
            sweepLock.lock();
            try {
                visit(now, 0);
            } finally {
                sweepLock.unlock();
            }
        }
        dropEmptyTables();
        sweeping.set(false);
        if (!tables.isEmpty()) {
            sweepLater();
        }
    }

    /** A limit that was renamed or removed would otherwise keep its cache, at the largest size that it ever had. */
    private void dropEmptyTables() {
        tables.forEach((id, table) -> {
            if (table.asMap().isEmpty()) {
                long stamp = joining.writeLock();
                try {
                    if (table.asMap().isEmpty()) {
                        tables.remove(id, table);
                    }
                } finally {
                    joining.unlockWrite(stamp);
                }
            }
        });
    }

    /** The next counter, or null between two passes. */
    private Map.@Nullable Entry<String, Counter> nextEntry() {
        while (!nextCounters.hasNext()) {
            if (!nextTables.hasNext()) {
                beginPass();
                return null;
            }
            currentTable = nextTables.next().asMap();
            nextCounters = currentTable.entrySet().iterator();
        }
        return nextCounters.next();
    }

    private void visit(long now, int evictUpTo) {
        Map.Entry<String, Counter> entry = nextEntry();
        if (entry == null) {
            return;
        }
        Counter counter = entry.getValue();
        synchronized (counter) {
            counter.advance(now);
            int worth = worth(counter);
            worthsThisPass[worth]++;
            if (worth <= evictUpTo && remove(currentTable, entry.getKey(), counter) && worth > 0) {
                evictions++;
            }
        }
    }

    private boolean remove(Map<String, Counter> table, String key, Counter counter) {
        counter.evicted = true;
        boolean removed = table.remove(key, counter);
        if (removed) {
            size.decrementAndGet();
        }
        return removed;
    }

    private void beginPass() {
        int seen = Arrays.stream(worthsThisPass).sum();
        int evictable = worthsThisPass[0];
        for (threshold = 0; threshold < EXHAUSTED_AND_REFUSED && (long) evictable * EVICTABLE_ONE_IN < seen; ) {
            evictable += worthsThisPass[++threshold];
        }
        Arrays.fill(worthsThisPass, 0);
        nextTables = tables.values().iterator();
    }

    private static int worth(Counter counter) {
        if (counter.asGoodAsNew()) {
            return 0;
        }
        if (counter.meter.kind() == Meter.Kind.SLOTS) {
            return HOLDS_SLOTS;
        }
        long used = counter.used();
        long capacity = counter.meter.capacity();
        if (counter.refused) {
            return EXHAUSTED_AND_REFUSED;
        }
        return used <= 0 || used >= capacity ? EXHAUSTED : 1 + (int) (used * NEARLY_SPENT / capacity);
    }

    /** Takes a key's counter out of the table, for the caller alone. */
    @Nullable
    Counter extract(Meter meter, String key) {
        Cache<String, Counter> table = tables.get(meter.id());
        Counter counter = table == null ? null : table.getIfPresent(key);
        if (table == null || counter == null) {
            return null;
        }
        synchronized (counter) {
            return remove(table.asMap(), key, counter) ? counter : null;
        }
    }

    /** Takes some counter out of the table, with its key. Null if it finds none. */
    Map.@Nullable Entry<String, Counter> extractAny() {
        sweepLock.lock();
        try {
            for (int passes = 0; passes < 2 && size.get() > 0; ) {
                Map.Entry<String, Counter> entry = nextEntry();
                if (entry == null) {
                    passes++;
                    continue;
                }
                Counter counter = extract(entry.getValue().meter, entry.getKey());
                if (counter != null) {
                    return Map.entry(entry.getKey(), counter);
                }
            }
            return null;
        } finally {
            sweepLock.unlock();
        }
    }

    int size() {
        return size.get();
    }

    long evictions() {
        sweepLock.lock();
        try {
            return evictions;
        } finally {
            sweepLock.unlock();
        }
    }

    void close() {
        tables.values().forEach(Cache::invalidateAll);
        tables.clear();
        size.set(0);
    }
}
