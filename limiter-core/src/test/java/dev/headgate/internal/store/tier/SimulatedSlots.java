package dev.headgate.internal.store.tier;

import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import java.util.HashSet;
import java.util.Set;

/** The slots that Redis has told one node it holds. One whose reply was lost is not among them: it is left to expire. */
final class SimulatedSlots {
    private final Set<Long> taken = new HashSet<>();

    void saw(Step step, Receipt receipt, Fate fate) {
        if (!step.isOnSlots()) {
            return;
        }
        if (step.operation() == Step.Operation.REFUND) {
            taken.remove(step.receipt().mark());
        } else if (receipt != null && fate.failure() == null) {
            taken.add(receipt.mark());
        }
    }

    boolean allFreed() {
        return taken.isEmpty();
    }
}
