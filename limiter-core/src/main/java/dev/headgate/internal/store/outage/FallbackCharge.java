package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A charge that this node decided in place of Redis, followed until it is known where it went.
 *
 * <p>It starts in doubt, since a request that timed out may still be applied. It then proves to be in Redis, or joins a
 * write-back, or is reported as lost. A refund waits until then, and goes where the charge went.
 */
final class FallbackCharge implements Step.Origin {
    final Step step;
    final long atMicros;

    /** Where the {@link FallbackLimiter} has counted it, under whose lock these are. */
    @Nullable
    Receipt inShare;

    @Nullable
    Allowance allowance;

    private final Ledger ledger;
    private final long outstanding;
    private WriteBacks.@Nullable Place place;
    private long refunded;

    /** A charge that has been admitted, and is outstanding in its ledger. */
    FallbackCharge(Step step, long atMicros, Ledger ledger, @Nullable Receipt inShare, @Nullable Allowance allowance) {
        this.step = step;
        this.atMicros = atMicros;
        this.ledger = ledger;
        this.inShare = inShare;
        this.allowance = allowance;
        this.outstanding = step.amount();
    }

    /** The charge of a call that was refused, all of which is to come back if Redis has it. */
    FallbackCharge(Step step, long atMicros, Ledger ledger) {
        this.step = step;
        this.atMicros = atMicros;
        this.ledger = ledger;
        this.outstanding = 0;
        this.refunded = step.amount();
    }

    private FallbackCharge(Step record, long atMicros, Ledger ledger, long outstanding) {
        this.step = record;
        this.atMicros = atMicros;
        this.ledger = ledger;
        this.outstanding = outstanding;
    }

    /** The charge of a record on its way to Redis, which its ledger does not count. */
    static FallbackCharge ofRecord(Step record, long atMicros, Ledger ledger) {
        return new FallbackCharge(record, atMicros, ledger, 0);
    }

    Receipt receipt() {
        return new Receipt(0, step.argument(), atMicros, step.amount(), true, this);
    }

    /** The end of the fixed window that it was charged to. Only the share knows that of one that starts at first use. */
    long windowEnd() {
        Receipt counted = inShare;
        return step.meter().startsAtFirstUse() && counted != null
                ? counted.mark()
                : step.meter().windowAround(atMicros).end();
    }

    static @Nullable FallbackCharge in(@Nullable Receipt receipt) {
        return receipt != null && receipt.origin() instanceof FallbackCharge charge ? charge : null;
    }

    /** Returns the refund that has been waiting, if any. */
    List<Delivery> foundIn(AppliedCharge appliedCharge) {
        synchronized (ledger) {
            settleIn(amount -> appliedCharge.refund(amount, step.amount()));
            return appliedCharge.refund(refunded, step.amount());
        }
    }

    /** Redis did not take the charge, and never will. */
    void writeBack(WriteBacks writeBacks) {
        List<Delivery> created = new ArrayList<>(1);
        synchronized (ledger) {
            long left = step.amount() - refunded;
            settleIn(
                    left > 0
                            ? writeBacks.owe(step, left, atMicros, windowEnd(), ledger, created)
                            : amount -> List.of());
        }
        writeBacks.post(created);
    }

    /** Nobody will ever know whether Redis took the charge, so neither it nor its refund can be sent. */
    void giveUp(Losses losses, Losses.Reason reason) {
        synchronized (ledger) {
            losses.report(step, step.amount() - refunded, refunded, reason);
            settleIn(amount -> {
                losses.report(step, 0, amount, reason);
                return List.of();
            });
        }
    }

    private void settleIn(WriteBacks.Place found) {
        place = found;
        ledger.resolve(outstanding);
    }

    /** Returns what Redis is to be told now. */
    List<Delivery> refund(long amount) {
        synchronized (ledger) {
            refunded += amount;
            return place == null ? List.of() : place.refund(amount);
        }
    }
}
