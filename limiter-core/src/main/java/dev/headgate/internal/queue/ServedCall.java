package dev.headgate.internal.queue;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.PermitWatcher;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.QueueClass;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import org.jspecify.annotations.Nullable;

/**
 * Counts a granted call against its tenant's share of one queue, and corrects that when its real cost is known.
 *
 * <p>A cost is the time for which the call uses up the whole of the scarce limit, so that costs can be added up although
 * now one limit holds the queue up and now another.
 */
final class ServedCall implements PermitWatcher {
    /** A slot that is held for less counts for this long, so that the jitter of quick calls does not upset their order. */
    private static final double MIN_HELD_MICROS = 100_000;

    private final Object lock;
    private final Ticker ticker;
    private final WaitQueue queue;
    private final QueueClass own;
    private final @Nullable Charge scarce;
    private final long grantedAt;
    private final double expectedHeld;

    /** The lock must be held. */
    ServedCall(Object lock, Ticker ticker, WaitQueue queue, ResolvedCall call) {
        this.lock = lock;
        this.ticker = ticker;
        this.queue = queue;
        this.own = call.classUnder(queue.holder);
        this.scarce = queue.readings.scarceAmong(call.charges());
        this.grantedAt = ticker.micros();
        this.expectedHeld = Math.max(MIN_HELD_MICROS, queue.meanHeldMicros);
        queue.at(own)
                .served(
                        own,
                        scarce == null
                                ? 1
                                : cost(
                                        scarce,
                                        scarce.isSlot()
                                                ? expectedHeld
                                                : Math.max(1, scarce.step().amount())));
        if (call.charges().stream().anyMatch(Charge::isSlot)) {
            queue.running++;
        }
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
                queue.at(own).correct(own, sign * cost(scarce, (double) step.amount()));
            }
        }
    }

    @Override
    public void freedSlots() {
        synchronized (lock) {
            long now = ticker.micros();
            double held = Math.max(MIN_HELD_MICROS, (double) (now - grantedAt));
            queue.meanHeldMicros =
                    queue.meanHeldMicros == 0 ? held : queue.meanHeldMicros + (held - queue.meanHeldMicros) / 8;
            if (scarce != null && scarce.isSlot()) {
                queue.at(own).correct(own, cost(scarce, held - expectedHeld));
            }
            if (queue.sharing != null) {
                queue.sharing.beforeRelease(now);
            }
            queue.running--;
        }
    }
}
