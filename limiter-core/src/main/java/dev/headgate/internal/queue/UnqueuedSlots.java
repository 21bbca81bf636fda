package dev.headgate.internal.queue;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.store.Outcome;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Shares the slots that this node holds without having a queue, as a pool with a worker for each slot does. Each worker
 * would take again the slot that it has just freed, and no other node would ever get one.
 *
 * <p>So while it holds most of a full counter's slots, the node looks whether others wait. If so it announces itself, which
 * makes them ask often, and a new call first leaves them a moment. Once one of them has taken a slot, a call waits here
 * too, and {@link SlotSharing} takes over.
 */
final class UnqueuedSlots {
    private static final int MAX_WATCHED = 200;

    private static final class Watch {
        final WaitingNodes nodes;
        volatile int rank;
        volatile boolean grantedLately;

        Watch(WaitingNodes nodes) {
            this.nodes = nodes;
        }

        boolean yields(int at) {
            return nodes.othersWaitAbove(at + 1);
        }
    }

    private final SharedSlotQueues queues;
    private final QueueTable table;
    private final PermitIssuer issuer;
    private final Ticker ticker;
    private final Map<Charge.Holder, Watch> watches = new ConcurrentHashMap<>();

    UnqueuedSlots(SharedSlotQueues queues, QueueTable table, PermitIssuer issuer, Ticker ticker) {
        this.queues = queues;
        this.table = table;
        this.issuer = issuer;
        this.ticker = ticker;
    }

    private boolean holdsMost(Charge slot, int more) {
        return 2L * (issuer.slotsHeld(slot) + more) > slot.step().meter().capacity();
    }

    /** Hears of a call that could have waited and did not have to, before it holds its slots. */
    void granted(Waiter waiter, Outcome outcome) {
        List<Charge> charges = waiter.call.charges();
        for (int i = 0; i < charges.size(); i++) {
            Charge slot = charges.get(i);
            if (!slot.isSlot() || !waiter.waitsFor(slot)) {
                continue;
            }
            boolean begins =
                    outcome.readings().get(i).free() <= 0 && holdsMost(slot, 1) && watches.size() < MAX_WATCHED;
            Watch watch = begins
                    ? watches.computeIfAbsent(slot.holder(), holder -> next(slot, new Watch(queues.open(slot))))
                    : watches.get(slot.holder());
            if (watch != null) {
                watch.rank = waiter.call.classUnder(slot.holder()).rank();
                watch.grantedLately = true;
            }
        }
    }

    private Watch next(Charge slot, Watch watch) {
        ticker.schedule(watch.nodes.periodMicros(), () -> look(slot, watch));
        return watch;
    }

    private void look(Charge slot, Watch watch) {
        // A worker may be between two calls just now.
        boolean grantedLately = watch.grantedLately;
        boolean holdsMost = holdsMost(slot, 0);
        watch.grantedLately = false;
        if (table.find(slot.holder()) != null || !(holdsMost || grantedLately)) {
            watches.remove(slot.holder());
            queues.end(watch.nodes);
        } else if (!holdsMost && !watch.nodes.othersWait()) {
            next(slot, watch);
        } else {
            BitSet ranks = new BitSet();
            ranks.set(watch.rank, watch.yields(watch.rank));
            Futures.onSuccess(watch.nodes.announce(ranks), replied -> next(slot, watch));
        }
    }

    /** How long a new call must leave a free slot to other nodes. */
    long delay(Waiter waiter) {
        for (Charge slot : watches.isEmpty() ? List.<Charge>of() : waiter.call.charges()) {
            Watch watch = slot.isSlot() && waiter.waitsFor(slot) ? watches.get(slot.holder()) : null;
            if (watch != null
                    && watch.yields(waiter.call.classUnder(slot.holder()).rank())
                    && holdsMost(slot, 1)) {
                long grace = SlotSharing.POLLS_OF_GRACE * queues.pollMicros();
                return 2 * grace <= waiter.deadline - waiter.entered ? grace : 0;
            }
        }
        return 0;
    }
}
