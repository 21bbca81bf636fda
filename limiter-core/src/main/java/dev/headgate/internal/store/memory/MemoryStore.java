package dev.headgate.internal.store.memory;

import com.github.benmanes.caffeine.cache.Cache;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Link;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Reservations;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.StoreStatus;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Counters in this JVM.
 *
 * <p>A call locks only its own counters, in the order of their names, checks them all and then charges them all. A counter
 * that was evicted between the look-up and the lock sends the call back to the table, and so does a clock that was set back.
 */
public final class MemoryStore implements Store {
    private static final Comparator<Step> LOCK_ORDER =
            Comparator.<Step, String>comparing(step -> step.meter().id()).thenComparing(Step::key);

    /** What a counter held as it left the store, and for how much longer that would have counted. */
    public record Removed(Meter meter, String key, long used, long generation, long lifeMicros) {}

    private final CounterClock clock;
    private final CounterTable counters;

    /** Until something has been reserved, no call pays for looking. */
    private volatile boolean reserving;

    /** The clock gives epoch microseconds, and the ticker only paces the removal of idle counters. */
    public MemoryStore(LongSupplier clock, Ticker ticker, int maxKeys) {
        this.clock = new CounterClock(clock);
        this.counters = new CounterTable(this.clock, ticker, maxKeys);
    }

    @Override
    public CompletableFuture<Outcome> apply(List<Step> steps) {
        for (int i = 0; !reserving && i < steps.size(); i++) {
            if (steps.get(i).reserves()) {
                reserving = true;
            }
        }
        return reserving ? Reservations.apply(steps, this::answer) : answer(steps);
    }

    private CompletableFuture<Outcome> answer(List<Step> steps) {
        return CompletableFuture.completedFuture(applyNow(steps));
    }

    public Outcome applyNow(List<Step> steps) {
        if (steps.size() == 1) {
            Reading reading = applyOne(steps.get(0));
            return new Outcome(reading.waitMicros() == 0, false, List.of(reading));
        }
        int[] order = lockOrder(steps);
        while (true) {
            byte era = clock.era();
            long now = clock.now();
            Counter[] found = new Counter[steps.size()];
            for (int i = 0; i < found.length; i++) {
                found[i] = find(steps.get(i), era, now);
            }
            Outcome outcome = lockAndApply(steps, found, order, 0, era, now);
            if (outcome != null) {
                counters.makeRoom();
                return outcome;
            }
        }
    }

    public Reading applyOne(Step step) {
        while (true) {
            byte era = clock.era();
            long now = clock.now();
            Counter counter = find(step, era, now);
            Reading reading;
            synchronized (counter) {
                if (!isUsable(counter, era)) {
                    continue;
                }
                long wait = counter.check(step, now);
                reading = finish(counter, step, wait, wait == 0);
            }
            counters.makeRoom();
            return reading;
        }
    }

    /** The short way to the counters of a meter whose kind is a bucket. */
    public BucketHandle buckets(Meter meter) {
        return new BucketHandle(counters, clock, meter);
    }

    private Counter find(Step step, byte era, long now) {
        return counters.find(step.meter(), step.key(), era, now, charges(step));
    }

    private boolean isUsable(Counter counter, byte era) {
        return !counter.evicted && clock.align(counter, era);
    }

    private static boolean charges(Step step) {
        return step.amount() > 0
                ? step.operation() != Operation.REFUND
                : step.operation() == Operation.TAKE && step.meter().startsAtFirstUse();
    }

    /** Whether a step that only reads found no counter, and another call has made one since. */
    private boolean wasOvertaken(Step step, Counter found) {
        if (charges(step) || found.generation != Counter.NO_GENERATION) {
            return false;
        }
        Cache<String, Counter> table = counters.tableOf(step.meter());
        Counter current = table == null ? null : table.getIfPresent(step.key());
        return current != null && !current.equals(found);
    }

    private static int[] lockOrder(List<Step> steps) {
        int[] order = new int[steps.size()];
        for (int i = 0; i < order.length; i++) {
            int place = i;
            for (; place > 0 && LOCK_ORDER.compare(steps.get(order[place - 1]), steps.get(i)) > 0; place--) {
                order[place] = order[place - 1];
            }
            order[place] = i;
        }
        return order;
    }

    private @Nullable Outcome lockAndApply(
            List<Step> steps, Counter[] found, int[] order, int locked, byte era, long now) {
        if (locked < order.length) {
            Counter counter = found[order[locked]];
            synchronized (counter) {
                return isUsable(counter, era) ? lockAndApply(steps, found, order, locked + 1, era, now) : null;
            }
        }
        long[] waits = new long[found.length];
        boolean fits = true;
        for (int i = 0; i < found.length; i++) {
            if (wasOvertaken(steps.get(i), found[i])) {
                return null;
            }
            waits[i] = found[i].check(steps.get(i), now);
            fits &= waits[i] == 0;
        }
        Reading[] readings = new Reading[found.length];
        List<Link> links = Link.among(steps);
        for (int i = 0; i < found.length; i++) {
            readings[i] = finish(found[i], withinItsWindow(i, steps, links, found), waits[i], fits);
        }
        return new Outcome(fits, false, Arrays.asList(readings));
    }

    /** A reservation ends with its window. If that starts at first use, its end is known once it has been charged. */
    private static Step withinItsWindow(int index, List<Step> steps, List<Link> links, Counter[] found) {
        for (int i = 0; i < links.size(); i++) {
            Link link = links.get(i);
            if (link.log() == index && steps.get(link.limit()).meter().startsAtFirstUse()) {
                return steps.get(index).lasting(found[link.limit()].timeUntil(0));
            }
        }
        return steps.get(index);
    }

    private Reading finish(Counter counter, Step step, long wait, boolean fits) {
        if (step.operation() == Operation.TAKE) {
            counter.refused = wait > 0;
        }
        Step.Receipt receipt = fits ? counter.apply(step) : null;
        counters.weigh(counter);
        return counter.read(step.meter(), wait, receipt);
    }

    /** Takes a counter out of the store. Null if there was none. */
    public @Nullable Removed remove(Meter meter, String key) {
        Counter counter = counters.extract(meter, key);
        return counter == null ? null : removed(key, counter);
    }

    /** Takes some counter out of the store. Null if it finds none. */
    public @Nullable Removed removeAny() {
        Map.Entry<String, Counter> entry = counters.extractAny();
        return entry == null ? null : removed(entry.getKey(), entry.getValue());
    }

    private Removed removed(String key, Counter counter) {
        clock.advance(counter);
        long used = counter.used();
        long life = used <= 0 ? 0 : Math.min(ExactMath.MAX_WAIT_MICROS, counter.timeUntil(0));
        return new Removed(counter.meter, key, used, counter.generation, life);
    }

    public boolean isEmpty() {
        return counters.isEmpty();
    }

    @Override
    public StoreStatus status() {
        return new StoreStatus(false, null, counters.size(), counters.evictions());
    }

    CounterTable counters() {
        return counters;
    }

    @Override
    public void close() {
        counters.close();
    }
}
