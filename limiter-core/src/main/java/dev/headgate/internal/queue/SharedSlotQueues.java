package dev.headgate.internal.queue;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.Charge;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Keeps the queues that wait for slots in Redis announced to other nodes, from their first miss until they are empty. */
final class SharedSlotQueues {
    private static final long MIN_POLL_MICROS = 10_000;
    private static final long MAX_POLL_MICROS = 1_000_000;

    /** While more queues than this compete with other nodes, each polls so much less often. */
    private static final int QUEUES_AT_FULL_PACE = 5;

    private final QueueTable table;
    private final PermitIssuer issuer;
    private final Ticker ticker;
    private final Consumer<WaitQueue> serve;
    private final Set<WaitQueue> contested = ConcurrentHashMap.newKeySet();

    /** Those that are between two announcements. */
    private final Map<WaitQueue, Ticker.Scheduled> timers = new HashMap<>();

    SharedSlotQueues(QueueTable table, PermitIssuer issuer, Ticker ticker, Consumer<WaitQueue> serve) {
        this.table = table;
        this.issuer = issuer;
        this.ticker = ticker;
        this.serve = serve;
    }

    private long pollMicros() {
        return Math.min(MAX_POLL_MICROS, MIN_POLL_MICROS * Math.max(1, contested.size() / QUEUES_AT_FULL_PACE));
    }

    /** The lock must be held. A wait that is over before the first poll is not announced. */
    void begin(WaitQueue queue, Charge slot) {
        SlotSharing sharing = new SlotSharing(
                queue, new WaitingNodes(issuer, slot, this::pollMicros), this::pollMicros, ticker.micros());
        queue.sharing = sharing;
        timers.put(queue, ticker.schedule(MIN_POLL_MICROS, () -> announce(queue)));
    }

    /** Sends the next announcement now, unless one is under way. That of an empty queue is the last, and withdraws. */
    void announce(WaitQueue queue) {
        WaitingNodes nodes;
        BitSet ranks = new BitSet();
        synchronized (table) {
            Ticker.Scheduled timer = timers.remove(queue);
            if (timer == null) {
                return;
            }
            timer.cancel();
            nodes = Objects.requireNonNull(queue.sharing).nodes;
            Waiter head = queue.head();
            Charge scarce = head == null ? null : queue.readings.scarceAmong(head.call.charges());
            for (int rank = 0; scarce != null && scarce.isSlot() && rank < nodes.ranks(); rank++) {
                ranks.set(rank, queue.hasWaitersAt(rank));
            }
        }
        Futures.onSuccess(nodes.announce(ranks), replied -> {
            boolean ended;
            synchronized (table) {
                ended = queue.size == 0;
                if (!ended || !ranks.isEmpty()) {
                    timers.put(queue, ticker.schedule(ended ? 0 : nodes.periodMicros(), () -> announce(queue)));
                }
            }
            boolean competes = !ended && nodes.othersWait();
            if (competes ? contested.add(queue) : contested.remove(queue)) {
                // Its next poll was timed for the other case.
                serve.accept(queue);
            }
        });
    }
}
