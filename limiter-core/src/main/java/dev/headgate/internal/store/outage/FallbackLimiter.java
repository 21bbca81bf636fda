package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Step.Receipt;
import dev.headgate.internal.store.StoreStatus;
import dev.headgate.internal.store.memory.MemoryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Decides in place of Redis, as each meter's fallback says.
 *
 * <p>A counter starts from what this node last saw of it, and every charge counts once for each node, as if all of them
 * did the same. So the nodes together spend what was free, and its refill, once. Slots are this node's own, which are
 * noted here in good times too, against its share of the capacity.
 */
final class FallbackLimiter {
    private final MemoryStore store;
    private final LastReadings lastReadings;
    private final int nodes;

    FallbackLimiter(LongSupplier clock, Ticker ticker, LastReadings lastReadings, int nodes, int maxKeys) {
        this.store = new MemoryStore(clock, ticker, maxKeys);
        this.lastReadings = lastReadings;
        this.nodes = nodes;
    }

    StoreStatus status() {
        return store.status();
    }

    /** The outcome of steps that nobody can answer or apply. */
    static Outcome unanswered(List<Step> steps) {
        return new Outcome(
                false,
                true,
                steps.stream().map(step -> Reading.unknown(step.meter(), null)).toList());
    }

    /** Decides takes. Each charge that is admitted, other than a slot, has a {@link FallbackCharge} in its receipt. */
    Outcome decide(List<Step> steps) {
        List<Step> shares = new ArrayList<>(steps.size());
        for (Step step : steps) {
            if (step.meter().fallback() == Meter.Fallback.DENY) {
                return unanswered(steps);
            }
            if (isChecked(step)) {
                seed(step);
                shares.add(share(step));
            }
        }
        Outcome local = store.applyNow(shares);
        List<Reading> readings = new ArrayList<>(steps.size());
        int next = 0;
        for (Step step : steps) {
            Reading reading =
                    isChecked(step) ? shown(step, local.readings().get(next++)) : Reading.unknown(step.meter(), null);
            readings.add(local.applied() && step.amount() > 0 ? reading.withReceipt(receipt(step, reading)) : reading);
        }
        return new Outcome(local.applied(), true, readings);
    }

    /** Even {@code allow} refuses what no state of the counter would admit. */
    private static boolean isChecked(Step step) {
        Meter meter = step.meter();
        return meter.fallback() == Meter.Fallback.LOCAL || meter.amount() == 0 || step.need() > meter.capacity();
    }

    private static Receipt receipt(Step step, Reading local) {
        FallbackCharge charge = step.isOnSlots() ? null : new FallbackCharge(step, local.receipt());
        return new Receipt(0, step.argument(), local.atMicros(), step.amount(), true, charge);
    }

    private Step share(Step step) {
        Meter meter = step.meter();
        long capacity = meter.capacity();
        if (step.isOnSlots()) {
            long othersShares = Math.max(0, capacity - Math.max(1, capacity / nodes));
            return new Step(Operation.TAKE, meter, step.key(), 1, othersShares + 1, step.argument(), null);
        }
        // Capped at the capacity, so that a limit smaller than the number of nodes still lets something through.
        long whole = Math.max(step.amount(), step.need());
        long need = Math.max(whole, Math.min(times(whole), capacity)) - (whole - step.need());
        return Step.take(meter, step.key(), times(step.amount()), need);
    }

    private Reading shown(Step step, Reading local) {
        long capacity = step.meter().capacity();
        long free = step.isOnSlots() ? Math.max(0, capacity - times(capacity - local.free())) : local.free();
        return local.withFree(local.waitMicros() > 0 ? Math.min(free, step.need() - 1) : free);
    }

    /** Applies a peek, a raise or a record that Redis did not answer. Any other step only reads. */
    Reading adjust(Step step) {
        Meter meter = step.meter();
        if (meter.fallback() != Meter.Fallback.LOCAL && step.operation() != Operation.RAISE) {
            return Reading.unknown(meter, null);
        }
        seed(step);
        if (step.operation() == Operation.RAISE) {
            return store.applyOne(step);
        }
        boolean charges = step.operation() == Operation.RECORD && !step.isOnSlots();
        Step local = charges ? Step.record(meter, step.key(), times(step.amount())) : Step.peek(meter, step.key());
        return shown(step, store.applyOne(local)).withReceipt(null);
    }

    void refund(Step step, FallbackCharge charge) {
        Receipt receipt = charge.inFallback();
        if (receipt != null) {
            store.applyOne(Step.refund(step.meter(), step.key(), times(step.amount()), receipt));
        }
    }

    /** Notes a slot that this node has taken, renewed or freed. */
    void noteSlot(Step step) {
        if (step.isOnSlots() && step.meter().fallback() == Meter.Fallback.LOCAL) {
            switch (step.operation()) {
                case TAKE, RECORD -> store.applyOne(Step.renewSlot(step.meter(), step.key(), step.argument()));
                case REFUND -> store.applyOne(step);
                default -> {}
            }
        }
    }

    /** Starts the counter again if Redis has been heard from since it was last used here. */
    private void seed(Step step) {
        if (step.isOnSlots()) {
            return;
        }
        lastReadings.ifNew(step, used -> {
            store.remove(step.meter(), step.key());
            store.applyOne(
                    used >= 0
                            ? Step.record(step.meter(), step.key(), used)
                            : Step.grant(step.meter(), step.key(), -used));
        });
    }

    private long times(long amount) {
        return ExactMath.multiplyDivide(amount, nodes, 1);
    }

    void close() {
        store.close();
    }
}
