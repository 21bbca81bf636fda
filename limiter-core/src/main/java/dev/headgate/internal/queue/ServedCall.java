package dev.headgate.internal.queue;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.PermitWatcher;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.QueueClass;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts a granted call against its tenant's share of one queue, and corrects that as its real cost becomes known.
 *
 * <p>A cost is the time for which the call uses up the whole of the scarce limit, so that costs can be added up although
 * now one limit holds the queue up and now another.
 */
final class ServedCall implements PermitWatcher {
    /** A slot that is held for less counts for this long, so that the jitter of quick calls does not upset their order. */
    static final long MIN_HELD_MICROS = 100_000;

    private final Object lock;
    private final Ticker ticker;
    private final FairOrder order;
    private final QueueClass own;
    private final @Nullable Charge scarce;
    private final Consumer<ServedCall> onFreed;
    private final long grantedAt;
    private double countedMicros;

    /** The lock must be held, and is when {@code onFreed} runs. */
    ServedCall(
            Object lock,
            Ticker ticker,
            FairOrder order,
            QueueClass own,
            @Nullable Charge scarce,
            Consumer<ServedCall> onFreed) {
        this.lock = lock;
        this.ticker = ticker;
        this.order = order;
        this.own = own;
        this.scarce = scarce;
        this.onFreed = onFreed;
        this.grantedAt = ticker.micros();
        this.countedMicros = Math.max((double) MIN_HELD_MICROS, order.heldMicrosOf(own));
        order.served(
                own,
                scarce == null
                        ? 1
                        : cost(
                                scarce,
                                scarce.isSlot()
                                        ? countedMicros
                                        : (double) Math.max(1, scarce.step().amount())));
    }

    private static double cost(Charge of, double amount) {
        Meter meter = of.step().meter();
        return amount * (of.isSlot() ? 1 : meter.windowMicros()) / Math.max(1, meter.amount());
    }

    @Override
    public void changed(Charge change) {
        Step step = change.step();
        int sign = step.operation() == Step.Operation.REFUND ? -1 : 1;
        if (scarce != null && scarce.sharesCounterWith(change)) {
            synchronized (lock) {
                order.correct(own, sign * cost(scarce, (double) step.amount()));
            }
        }
    }

    /** Counts the time for which it has held its slot, where that is more than was expected or it has ended. */
    void countHeld(boolean ended) {
        double held = (double) Math.max(MIN_HELD_MICROS, ticker.micros() - grantedAt);
        if (scarce != null && scarce.isSlot() && (ended || held > countedMicros)) {
            order.correct(own, cost(scarce, held - countedMicros));
            order.noteHeld(own, held, ended);
            countedMicros = held;
        }
    }

    @Override
    public void freedSlots() {
        synchronized (lock) {
            countHeld(true);
            onFreed.accept(this);
        }
    }
}
