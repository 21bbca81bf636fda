package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import java.util.List;

/** A slot that a running call holds and Redis may not know of. It is sent only while the call still holds it. */
final class SlotWriteBack extends Delivery {
    private final Ledger ledger;
    private final Losses losses;
    private boolean mayBeInRedis;

    SlotWriteBack(Step slot, boolean mayBeInRedis, Ledger ledger, Losses losses) {
        super(Step.renewSlot(slot.meter(), slot.key(), slot.argument()));
        this.mayBeInRedis = mayBeInRedis;
        this.ledger = ledger;
        this.losses = losses;
    }

    /** The step that frees the slot of a take or a renewal. */
    static Step freeing(Step slot) {
        return Step.refund(slot.meter(), slot.key(), 1, new Receipt(0, slot.argument(), 0, 1, false));
    }

    boolean mayBeInRedis() {
        synchronized (ledger) {
            return mayBeInRedis;
        }
    }

    void noteSent() {
        synchronized (ledger) {
            mayBeInRedis = true;
        }
    }

    @Override
    List<Step> steps() {
        synchronized (ledger) {
            if (ledger.holds(near.argument())) {
                mayBeInRedis = true;
                return List.of(near);
            }
            ledger.remove(this);
            // A copy that got no reply may have crossed the release.
            return inDoubtSinceMicros == NO_DOUBT ? List.of() : List.of(freeing(near));
        }
    }

    @Override
    long outstanding() {
        return ledger.holds(near.argument()) ? 1 : 0;
    }

    @Override
    boolean takesRoom() {
        return false;
    }

    @Override
    List<Delivery> applied(Outcome outcome, long sentMicros) {
        ledger.remove(this);
        boolean crossedItsRelease = outcome.readings().get(0).receipt() != null && !ledger.holds(near.argument());
        return crossedItsRelease ? List.of(new Adjustment(freeing(near), losses)) : List.of();
    }

    @Override
    List<Delivery> abandoned(Losses.Reason reason) {
        ledger.remove(this);
        return List.of();
    }
}
