package dev.headgate.internal.store.memory;

import com.github.benmanes.caffeine.cache.Cache;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Link;
import dev.headgate.internal.store.Lockouts;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.StoreStatus;
import java.util.ArrayList;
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
 * Most keys are never locked out, so the counter for that joins the table only on such a second pass.
 */
public final class MemoryStore implements Store {
    private static final Comparator<Step> LOCK_ORDER =
            Comparator.<Step, String>comparing(step -> step.meter().id()).thenComparing(Step::key);

    /** What a counter held as it left the store, and for how much longer that would have counted. */
    public record Removed(Meter meter, String key, long used, long generation, long lifeMicros) {}

    private final CounterClock clock;
    private final CounterTable counters;

    /** Until something has been reserved or could be locked out, no call pays for looking. */
    private volatile boolean looksBeside;

    /** The clock gives epoch microseconds, and the ticker only paces the removal of idle counters. */
    public MemoryStore(LongSupplier clock, Ticker ticker, int maxKeys) {
        this.clock = new CounterClock(clock);
        this.counters = new CounterTable(this.clock, ticker, maxKeys);
    }

    @Override
    public CompletableFuture<Outcome> apply(List<Step> steps) {
        for (int i = 0; !looksBeside && i < steps.size(); i++) {
            if (steps.get(i).reserves() || steps.get(i).meter().lockout() != null) {
                looksBeside = true;
            }
        }
        return looksBeside ? Lockouts.apply(steps, this::answer) : answer(steps);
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
        for (boolean again = false; ; again = true) {
            byte era = clock.era();
            long now = clock.now();
            Counter[] found = new Counter[steps.size()];
            for (int i = 0; i < found.length; i++) {
                Step step = steps.get(i);
                boolean keep = charges(step) || (again && step.meter().kind() == Meter.Kind.LOCKOUT);
                found[i] = counters.find(step.meter(), step.key(), era, now, keep);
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
            Counter counter = counters.find(step.meter(), step.key(), era, now, charges(step));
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
        Counter current = inTable(step);
        return current != null && !current.equals(found);
    }

    private @Nullable Counter inTable(Step step) {
        Cache<String, Counter> table = counters.tableOf(step.meter());
        return table == null ? null : table.getIfPresent(step.key());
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
        List<Link> links = Link.among(steps);
        List<Integer> lockouts = fits || links.isEmpty() ? List.of() : lockoutsToStart(steps, links, found, waits);
        for (int index : lockouts) {
            if (!found[index].equals(inTable(steps.get(index)))) {
                return null;
            }
        }
        Reading[] readings = new Reading[found.length];
        for (int i = 0; i < found.length; i++) {
            readings[i] = finish(found[i], withinItsWindow(i, steps, links, found), waits[i], fits);
        }
        for (int index : lockouts) {
            readings[index] = start((Lockout) found[index], steps.get(index), now);
        }
        return new Outcome(fits, false, Arrays.asList(readings));
    }

    private static List<Integer> lockoutsToStart(List<Step> steps, List<Link> links, Counter[] found, long[] waits) {
        List<Integer> lockouts = new ArrayList<>(1);
        for (Link link : links) {
            if (link.lockout() != Link.NONE && waits[link.lockout()] == 0 && !lockouts.contains(link.lockout())) {
                Step take = steps.get(link.limit());
                long reserved = link.log() == Link.NONE ? 0 : Math.max(0, found[link.log()].used());
                long unspent = take.meter().capacity() - found[link.limit()].used() + reserved;
                if (Lockouts.starts(take, waits[link.limit()], unspent)) {
                    lockouts.add(link.lockout());
                }
            }
        }
        return lockouts;
    }

    private static Reading start(Lockout lockout, Step take, long now) {
        Step.Receipt receipt = lockout.apply(lockout.next(take.key()));
        return lockout.read(take.meter(), lockout.check(take, now), receipt);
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

    public void clear() {
        while (counters.extractAny() != null) {
            // Each is taken out under its lock, so a call that has found it looks again.
        }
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
