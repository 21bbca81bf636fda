package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import java.util.ArrayList;
import java.util.List;

/**
 * A sum of charges to one counter, which ages as the counter would. It knows no store, clock or lock.
 *
 * <p>A bucket refills at this node's share of the rate. Under the other algorithms, charges that end together are one
 * slice, and a sliding log's are rounded up to a sixteenth of its window, so the sum stays small however many it holds.
 */
final class PendingUsage {
    private static final int LOG_SLICES = 16;

    /** One charge. Its mark is the sum of all charges up to and with it. */
    record Entry(Slice slice, long amount, long atMicros, long mark) {}

    /** By how much a refund lowered the sum, and how much of it the call had stood for. */
    record Reduction(long amount, long ofCall) {}

    static final class Slice {
        private final long endMicros;
        private long amount;

        private Slice(long endMicros) {
            this.endMicros = endMicros;
        }
    }

    private final Meter meter;
    private final int nodes;
    private final List<Slice> slices = new ArrayList<>(1);
    private long added;
    private long refillsSinceMicros;

    PendingUsage(Meter meter, int nodes) {
        this.meter = meter;
        this.nodes = nodes;
    }

    /** The end of its window matters only under a fixed one. */
    Entry add(long amount, long atMicros, long windowEnd, long now) {
        boolean bucket = meter.kind() == Meter.Kind.BUCKET;
        slices.removeIf(slice -> weight(slice, now) == 0);
        if (slices.isEmpty()) {
            refillsSinceMicros = now;
        }
        Slice slice = sliceEnding(endOf(atMicros, windowEnd));
        slice.amount = ExactMath.add(slice.amount, amount);
        added += amount;
        return new Entry(slice, amount, bucket ? now : atMicros, added);
    }

    private Slice sliceEnding(long end) {
        for (Slice slice : slices) {
            if (slice.endMicros == end) {
                return slice;
            }
        }
        Slice slice = new Slice(end);
        slices.add(slice);
        return slice;
    }

    long lastEnd() {
        return slices.stream().mapToLong(slice -> slice.endMicros).max().orElse(0);
    }

    private long endOf(long atMicros, long windowEnd) {
        long window = meter.windowMicros();
        return switch (meter.kind()) {
            // A window that an earlier charge began is still running.
            case FIXED_WINDOW ->
                meter.startsAtFirstUse() && atMicros < lastEnd() ? Math.min(windowEnd, lastEnd()) : windowEnd;
            case SLIDING_WINDOW -> meter.windowAround(atMicros).end() + window;
            case SLIDING_LOG -> {
                long end = atMicros + window + Math.floorMod(-atMicros, Math.max(1, window / LOG_SLICES));
                Meter outer = meter.endsWith();
                yield outer == null || outer.startsAtFirstUse()
                        ? end
                        : Math.min(end, outer.windowAround(atMicros).end());
            }
            case BUCKET, SLOTS, LOCKOUT -> Long.MAX_VALUE;
        };
    }

    private long weight(Slice slice, long now) {
        long left = slice.endMicros - now;
        if (meter.kind() == Meter.Kind.BUCKET) {
            return Math.max(0, slice.amount - refilledSince(refillsSinceMicros, now));
        }
        if (left <= 0) {
            return 0;
        }
        return meter.kind() == Meter.Kind.SLIDING_WINDOW && left < meter.windowMicros()
                ? ExactMath.multiplyDivideUp(slice.amount, left, meter.windowMicros())
                : slice.amount;
    }

    private long refilledSince(long micros, long now) {
        return meter.refillIn(Math.max(0, now - micros)) / nodes;
    }

    /** What still counts. Use that nothing held back fills a bucket no more than once. */
    long at(long now) {
        long sum = 0;
        for (Slice slice : slices) {
            sum = ExactMath.add(sum, weight(slice, now));
        }
        boolean unchecked = meter.kind() == Meter.Kind.BUCKET && meter.fallback() == Meter.Fallback.ALLOW;
        return unchecked ? Math.min(sum, meter.capacity()) : sum;
    }

    /** Takes up to {@code amount} of a charge off the sum as it stands at a time. A bucket credits as in Redis. */
    Reduction refund(Entry entry, long amount, long now) {
        long before = at(now);
        long counts = entry.amount();
        if (meter.kind() == Meter.Kind.BUCKET) {
            long level = weight(entry.slice(), now);
            long unrefilled = entry.amount() - refilledSince(entry.atMicros(), now);
            counts = Math.max(0, Math.min(level, Math.max(level - (added - entry.mark()), unrefilled)));
        }
        entry.slice().amount -= Math.min(entry.slice().amount, Math.min(amount, counts));
        return new Reduction(before - at(now), Math.min(before, Math.min(counts, entry.amount())));
    }
}
