package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import org.jspecify.annotations.Nullable;

/**
 * A charge that this node admitted in place of Redis, followed until it is known where it went.
 *
 * <p>It starts in doubt, since a request that timed out may still be applied. It then proves to be in Redis, or becomes pending usage, or stays in doubt for good and is never charged again. A refund goes to where the charge is, or waits.
 */
final class FallbackCharge implements Step.Origin {
    private final Step step;
    private final @Nullable Receipt inFallback;
    private @Nullable Receipt inRedis;
    private @Nullable Receipt inPending;
    private PendingUsage.@Nullable WriteBackReceipt writeBackReceipt;
    private long refunded;

    FallbackCharge(Step step, @Nullable Receipt inFallback) {
        this.step = step;
        this.inFallback = inFallback;
    }

    @Nullable
    Receipt inFallback() {
        return inFallback;
    }

    /** Redis took the charge after all. Returns the refund to send, if one has been waiting. */
    synchronized @Nullable Step foundInRedis(Receipt receipt) {
        inRedis = receipt;
        return refunded == 0 ? null : Step.refund(step.meter(), step.key(), refunded, receipt);
    }

    /** Redis did not take the charge, and never will. */
    synchronized void writeBackLater(PendingUsage pending) {
        if (step.amount() > refunded) {
            inPending = pending.add(step.meter(), step.key(), step.amount() - refunded);
            writeBackReceipt =
                    inPending == null ? null : pending.writeBackReceiptOf(step.meter(), step.key(), inPending);
        }
    }

    /** Returns the refund to send, if the charge is in Redis. */
    synchronized @Nullable Step refund(long amount, PendingUsage pending) {
        refunded += amount;
        Receipt writtenBack = writeBackReceipt == null ? null : writeBackReceipt.inRedis;
        if (writtenBack != null) {
            return Step.refund(step.meter(), step.key(), amount, writtenBack.part(amount));
        }
        if (inPending != null) {
            pending.subtract(step.meter(), step.key(), amount, inPending);
        }
        return inRedis == null ? null : Step.refund(step.meter(), step.key(), amount, inRedis);
    }
}
