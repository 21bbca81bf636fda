package dev.headgate.internal.store.outage;

import static dev.headgate.internal.store.outage.UnfinishedWriteBacks.policyOf;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts what Redis does not have into write-backs, and those into the outbox.
 *
 * <p>Their number is bounded. For want of room, the policy that has most gives up the one that stands for the least part
 * of its limit, out of its oldest few and the newest. Slots are bounded by the calls that hold them.
 */
final class WriteBacks {
    private static final int CANDIDATES = 8;

    /** Where a charge went. */
    interface Place {
        List<Delivery> refund(long amount);
    }

    private final WriteBack.Context context;
    private final Outbox outbox;
    private final int maxKeys;
    private final UnfinishedWriteBacks unfinished = new UnfinishedWriteBacks();

    WriteBacks(LongSupplier clock, Ticker ticker, int nodes, int maxKeys, Outbox outbox, Losses losses) {
        this.context = new WriteBack.Context(clock, ticker, nodes, losses, unfinished);
        this.outbox = outbox;
        this.maxKeys = maxKeys;
    }

    /** Adds a charge to an open write-back. It sends nothing, so it can be called under the ledger's lock. */
    Place owe(Step step, long amount, long atMicros, long windowEnd, Ledger ledger, List<Delivery> created) {
        synchronized (ledger) {
            WriteBack writeBack = open(step, ledger, created);
            PendingUsage.Entry entry = writeBack.add(amount, atMicros, windowEnd);
            return refunded -> writeBack.refund(entry, refunded);
        }
    }

    private WriteBack open(Step step, Ledger ledger, List<Delivery> created) {
        for (Delivery due : ledger.due()) {
            if (due instanceof WriteBack found && found.isOpen() && found.near.meter() == step.meter()) {
                return found;
            }
        }
        WriteBack writeBack = new WriteBack(step, ledger, context);
        ledger.add(writeBack);
        unfinished.add(writeBack);
        created.add(writeBack);
        return writeBack;
    }

    /** Queues what {@link #owe} has created. */
    void post(List<Delivery> created) {
        for (Delivery writeBack : created) {
            outbox.postLater(writeBack);
            boolean gaveUp = true;
            while (gaveUp && unfinished.size() > maxKeys) {
                gaveUp = giveUpOne(writeBack);
            }
        }
    }

    /** Gives up nothing if all candidates are on their way, and a later call then makes up for that. */
    private boolean giveUpOne(Delivery newest) {
        List<Delivery> candidates = new ArrayList<>(unfinished.oldestOfLargestPolicy(CANDIDATES));
        if (candidates.isEmpty() || policyOf(candidates.get(0)).equals(policyOf(newest))) {
            candidates.add(0, newest);
        }
        Map<Delivery, Double> worth = new HashMap<>();
        candidates.forEach(candidate -> worth.put(candidate, partOfLimit(candidate)));
        candidates.sort(Comparator.comparing(worth::get));
        for (Delivery candidate : candidates) {
            if (outbox.withdraw(candidate, Losses.Reason.NO_ROOM)) {
                return true;
            }
        }
        return false;
    }

    private static double partOfLimit(Delivery writeBack) {
        long capacity = Math.max(1, writeBack.near.meter().capacity());
        return writeBack.near.isBilled() ? (double) writeBack.outstanding() / capacity : 0;
    }

    /** Sees that a slot reaches Redis, if its call still holds it. */
    void oweSlot(Step slot, boolean mayBeInRedis, Ledger ledger) {
        SlotWriteBack writeBack;
        synchronized (ledger) {
            if (!ledger.holds(slot.argument()) || ofSlot(slot.argument(), ledger) != null) {
                return;
            }
            writeBack = new SlotWriteBack(slot, mayBeInRedis, ledger, context.losses());
            ledger.add(writeBack);
        }
        outbox.postLater(writeBack);
    }

    /** Notes that the holder of a slot is sending a renewal of its own. */
    void renewing(long slot, Ledger ledger) {
        SlotWriteBack writeBack = ofSlot(slot, ledger);
        if (writeBack != null) {
            writeBack.noteSent();
        }
    }

    /** Notes that a slot is free, and says whether Redis must be told. */
    boolean freeSlot(long slot, Ledger ledger) {
        ledger.free(slot);
        SlotWriteBack writeBack = ofSlot(slot, ledger);
        if (writeBack == null) {
            return true;
        }
        if (writeBack.inDoubtSinceMicros == Delivery.NO_DOUBT) {
            outbox.withdraw(writeBack, Losses.Reason.ENDED);
        }
        return writeBack.mayBeInRedis();
    }

    private static @Nullable SlotWriteBack ofSlot(long slot, Ledger ledger) {
        for (Delivery due : ledger.due()) {
            if (due instanceof SlotWriteBack found && found.near.argument() == slot) {
                return found;
            }
        }
        return null;
    }
}
