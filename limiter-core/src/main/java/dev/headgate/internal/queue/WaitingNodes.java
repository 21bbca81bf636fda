package dev.headgate.internal.queue;

import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.SlotIds;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import java.util.ArrayList;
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
    private static final long LIFE_MICROS = 2_000_000;
    private static final long MAX_PERIOD_MICROS = 500_000;
    private static final int POLLS_A_PERIOD = 10;
    private static final int MAX_NODES = 10_000;

    private final PermitIssuer issuer;
    private final LongSupplier pollMicros;
    private final List<Charge> entries;
    private final AtomicIntegerArray others;
    private final AtomicReferenceArray<@Nullable Receipt> held;

    WaitingNodes(PermitIssuer issuer, Charge slot, LongSupplier pollMicros) {
        this.issuer = issuer;
        this.pollMicros = pollMicros;
        Meter slots = slot.step().meter();
        this.entries = IntStream.range(
                        0, Math.max(1, slot.limit().policy().priorities().size()))
                .mapToObj(
                        rank -> Meter.of(slots.series() + ":!waiting:" + rank, Meter.Kind.SLOTS, MAX_NODES, LIFE_MICROS)
                                .source(slots.source())
                                .exact(true)
                                .fallback(Meter.Fallback.DENY)
                                .build())
                .map(meter -> slot.with(Step.takeSlot(meter, slot.step().key(), SlotIds.next())))
                .toList();
        this.others = new AtomicIntegerArray(entries.size());
        this.held = new AtomicReferenceArray<>(entries.size());
    }

    int ranks() {
        return entries.size();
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
        return othersWait() ? Math.min(MAX_PERIOD_MICROS, POLLS_A_PERIOD * pollMicros.getAsLong()) : MAX_PERIOD_MICROS;
    }

    /** Holds an entry at these ranks and no other, and counts the others'. With no rank it only withdraws. */
    CompletableFuture<?> announce(BitSet ranks) {
        List<CompletableFuture<?>> replies = new ArrayList<>();
        for (int i = 0; i < ranks(); i++) {
            int rank = i;
            Charge entry = entries.get(rank);
            Step take = entry.step();
            Receipt receipt = held.get(rank);
            if (!ranks.get(rank) && receipt == null && ranks.isEmpty()) {
                others.set(rank, 0);
                continue;
            }
            Step step = ranks.get(rank)
                    ? take
                    : receipt != null
                            ? Step.refund(take.meter(), take.key(), 1, receipt)
                            : Step.peek(take.meter(), take.key());
            replies.add(issuer.askOrRefuse(List.of(entry.with(step))).thenAccept(outcome -> {
                Reading reading = outcome.readings().get(0);
                boolean holds = reading.receipt() != null;
                held.set(rank, holds || !ranks.get(rank) ? reading.receipt() : receipt);
                boolean counted = reading.known() && !outcome.degraded() && !ranks.isEmpty();
                others.set(rank, counted ? (int) (MAX_NODES - reading.free()) - (holds ? 1 : 0) : 0);
            }));
        }
        return CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new));
    }
}
