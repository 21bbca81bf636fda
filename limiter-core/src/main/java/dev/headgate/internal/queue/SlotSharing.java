package dev.headgate.internal.queue;

import dev.headgate.internal.policy.Charge;
import java.util.function.LongSupplier;

/**
 * Gives each node whose calls wait for the same slots an even share of them. It is guarded by the {@link QueueTable}.
 *
 * <p>A node hears of its own free slots at once and of others' only by asking, so left alone it would keep all that it has.
 * Instead, a node with more than its share waits a moment after it has freed a slot, while those with less ask often. The
 * slot is never kept empty for longer than that moment, so a wrong count of nodes costs little and can pass no limit.
 *
 * <p>The slots that cannot be shared out evenly go round: a node may hold one more than its share while it has not been
 * above that share for too long.
 */
final class SlotSharing {
    /** The slot time by which a node may get ahead before it gives up such a slot, which each time lies idle a little. */
    private static final double TURN_MICROS = 100_000;

    /** Past use counts for less and less, or idle time would add up to a claim. */
    private static final double MEMORY_MICROS = 30_000_000;

    /** A node leaves a slot free for this many of the others' polls. */
    static final int POLLS_OF_GRACE = 3;

    final WaitingNodes nodes;

    private final WaitQueue queue;
    private final LongSupplier pollMicros;

    /** The slot time by which this node is behind its share. */
    private double credit;

    private long countedAt;
    private boolean inTurn = true;
    private long notBefore;

    SlotSharing(WaitQueue queue, WaitingNodes nodes, LongSupplier pollMicros, long now) {
        this.queue = queue;
        this.nodes = nodes;
        this.pollMicros = pollMicros;
        this.countedAt = now;
        this.notBefore = now;
    }

    void beforeRelease(long now) {
        isEntitled(now);
        if (notBefore <= now) {
            notBefore = now + POLLS_OF_GRACE * pollMicros.getAsLong();
        }
    }

    /** How long the head must still leave a free slot to other nodes. */
    long delay(long now) {
        return isEntitled(now) ? 0 : Math.max(0, notBefore - now);
    }

    /** When a head that has found no free slot asks again, or 0 if no other node waits. */
    long nextPoll(long now) {
        return !nodes.othersWait() ? 0 : isEntitled(now) ? pollMicros.getAsLong() : nodes.periodMicros();
    }

    /** Whether one more slot would be within this node's share. It brings the credit up to date. */
    private boolean isEntitled(long now) {
        Waiter head = queue.head();
        Charge slot = head == null ? null : queue.readings.scarceAmong(head.call.charges());
        long elapsed = now - countedAt;
        countedAt = now;
        if (head == null || slot == null || !slot.isSlot()) {
            return true;
        }
        int rank = head.call.classUnder(queue.holder).rank();
        int others = nodes.othersAt(rank);
        int held = nodes.slotsHeldHere();
        double share = (double) slot.step().meter().capacity() / (others + 1);
        credit = others == 0
                ? 0
                : credit * Math.exp(-elapsed / MEMORY_MICROS)
                        + (share - held) * Math.min((double) elapsed, MEMORY_MICROS);
        inTurn = credit >= (inTurn ? -TURN_MICROS : 0);
        return !nodes.othersWaitAbove(rank) && (others == 0 || held + 1 <= share || (held < share && inTurn));
    }
}
