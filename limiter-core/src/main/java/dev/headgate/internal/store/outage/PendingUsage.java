package dev.headgate.internal.store.outage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import dev.headgate.internal.store.memory.MemoryStore;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Use that this node admitted and Redis has certainly not been charged for.
 *
 * <p>It is kept in counters of each limit's own algorithm, so what has refilled or belongs to an ended window drops out,
 * and the record is bounded as any local store is. A bucket is charged once for every node and divided again on the way
 * out, which refills it at this node's share of the rate. Use leaves the record before it is sent, so it is sent once.
 */
final class PendingUsage {
    /** A write-back, which is pointless after {@code lifeMicros}. */
    record WriteBack(Step step, long lifeMicros, @Nullable WriteBackReceipt writeBackReceipt) {}

    /** Where the charges in one counter of a fixed window went, so that they can be refunded after their write-back. */
    static final class WriteBackReceipt {
        volatile @Nullable Receipt inRedis;
    }

    private record Life(String meterId, String key, long generation) {}

    /** The receipt is kept only by the permits that could follow it, and by its write-back. */
    private final Cache<Life, WriteBackReceipt> writeBackReceipts =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

    private final MemoryStore store;

    private final int nodes;

    PendingUsage(LongSupplier clock, Ticker ticker, int nodes, int maxKeys) {
        this.store = new MemoryStore(clock, ticker, maxKeys);

        this.nodes = nodes;
    }

    @Nullable
    Receipt add(Meter meter, String key, long amount) {
        return store.applyOne(Step.record(meter, key, ExactMath.multiplyDivide(amount, scale(meter), 1)))
                .receipt();
    }

    /** Null for the other algorithms: their charges run out one by one, so a write-back may no longer hold this one. */
    @Nullable
    WriteBackReceipt writeBackReceiptOf(Meter meter, String key, Receipt receipt) {
        return meter.kind() == Meter.Kind.FIXED_WINDOW
                ? writeBackReceipts.get(new Life(meter.id(), key, receipt.generation()), life -> new WriteBackReceipt())
                : null;
    }

    /** Does nothing if the charge has been written back. */
    void subtract(Meter meter, String key, long amount, Receipt receipt) {
        store.applyOne(Step.refund(meter, key, ExactMath.multiplyDivide(amount, scale(meter), 1), receipt));
    }

    boolean isEmpty() {
        return store.isEmpty();
    }

    @Nullable
    WriteBack extract(Meter meter, String key) {
        MemoryStore.Removed counter = store.remove(meter, key);
        return counter == null ? null : writeBack(counter);
    }

    @Nullable
    WriteBack extractAny() {
        while (true) {
            MemoryStore.Removed counter = store.removeAny();
            if (counter == null) {
                return null;
            }
            WriteBack due = writeBack(counter);
            if (due != null) {
                return due;
            }
        }
    }

    private @Nullable WriteBack writeBack(MemoryStore.Removed counter) {
        Meter meter = counter.meter();
        String key = counter.key();
        if (counter.used() <= 0) {
            return null;
        }
        long amount = ExactMath.multiplyDivideUp(counter.used(), 1, scale(meter));
        if (meter.kind() == Meter.Kind.BUCKET) {
            amount = Math.min(amount, meter.capacity());
        }
        WriteBackReceipt writeBackReceipt =
                writeBackReceipts.asMap().remove(new Life(meter.id(), key, counter.generation()));
        return new WriteBack(Step.record(meter, key, amount), counter.lifeMicros(), writeBackReceipt);
    }

    private int scale(Meter meter) {
        return meter.kind() == Meter.Kind.BUCKET ? nodes : 1;
    }

    void close() {
        store.close();
    }
}
