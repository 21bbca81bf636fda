package dev.headgate.internal.queue;

import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells other nodes that calls wait here for the slots of one counter, and learns how many of them have such calls too.
 *
 * <p>Beside the slots stands one more counter of that kind for each priority, in which each such node holds an entry. So
 * it needs nothing new of the script, and the entry of a node that died runs out. In an outage no other node is counted.
 */
final class WaitingNodes {
    private static final int PERIODS_OF_LIFE = 4;
    private static final int POLLS_A_PERIOD = 10;
    private static final int MAX_NODES = 10_000;

    private final PermitIssuer issuer;
    private final Charge slot;
    private final LongSupplier pollMicros;
    private final long longestPeriodMicros;
    private final List<Charge> entries;
    private final AtomicIntegerArray others;
    private final AtomicReferenceArray<@Nullable Receipt> held;

    WaitingNodes(PermitIssuer issuer, Charge slot, long nodeId, LongSupplier pollMicros, long longestPeriodMicros) {
        this.issuer = issuer;
        this.slot = slot;
        this.pollMicros = pollMicros;
        this.longestPeriodMicros = longestPeriodMicros;
        Meter slots = slot.step().meter();
        this.entries = IntStream.range(
                        0, Math.max(1, slot.limit().policy().priorities().size()))
                .mapToObj(rank -> Meter.of(
                                slots.series() + ":!waiting:" + rank,
                                Meter.Kind.SLOTS,
                                MAX_NODES,
                                PERIODS_OF_LIFE * longestPeriodMicros)
                        .source(slots.source())
                        .exact(true)
                        .fallback(Meter.Fallback.DENY)
                        .build())
                .map(meter -> slot.with(Step.takeSlot(meter, slot.step().key(), nodeId)))
                .toList();
        this.others = new AtomicIntegerArray(entries.size());
        this.held = new AtomicReferenceArray<>(entries.size());
    }

    int ranks() {
        return entries.size();
    }

    int slotsHeldHere() {
        return issuer.slotsHeld(slot);
    }

    /** A reload may have added priorities since. */
    int othersAt(int rank) {
        return others.get(Math.min(rank, ranks() - 1));
    }

    boolean othersWaitAbove(int rank) {
        for (int higher = 0; higher < Math.min(rank, ranks()); higher++) {
            if (others.get(higher) > 0) {
                return true;
            }
        }
        return false;
    }

    boolean othersWait() {
        return othersWaitAbove(ranks());
    }

    /** How soon to announce again. */
    long periodMicros() {
        return othersWait()
                ? Math.min(longestPeriodMicros, POLLS_A_PERIOD * pollMicros.getAsLong())
                : longestPeriodMicros;
    }

    /** Holds an entry at these ranks and no other, and counts the other nodes' at all. */
    CompletableFuture<Void> announce(BitSet ranks) {
        return CompletableFuture.allOf(IntStream.range(0, ranks())
                .mapToObj(rank -> exchange(rank, ranks.get(rank)))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Gives up its entries, and counts no other node. */
    CompletableFuture<Void> withdraw() {
        return CompletableFuture.allOf(IntStream.range(0, ranks())
                        .filter(rank -> held.get(rank) != null)
                        .mapToObj(rank -> exchange(rank, false))
                        .toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> IntStream.range(0, ranks()).forEach(rank -> others.set(rank, 0)));
    }

    private CompletableFuture<?> exchange(int rank, boolean waits) {
        Charge entry = entries.get(rank);
        Step take = entry.step();
        Receipt receipt = held.get(rank);
        Step step = waits
                ? take
                : receipt != null
                        ? Step.refund(take.meter(), take.key(), 1, receipt)
                        : Step.peek(take.meter(), take.key());
        return issuer.askOrRefuse(List.of(entry.with(step))).thenAccept(outcome -> {
            Reading reading = outcome.readings().get(0);
            boolean holds = reading.receipt() != null;
            held.set(rank, holds || !waits ? reading.receipt() : receipt);
            others.set(
                    rank,
                    reading.known() && !outcome.degraded() ? (int) (MAX_NODES - reading.free()) - (holds ? 1 : 0) : 0);
        });
    }
}
