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
import org.jspecify.annotations.Nullable;

/**
 * Decides in place of Redis, as each meter's fallback says.
 *
 * <p>A counter starts from its {@link Ledger}, and every charge counts once for each node, as if all of them did the same.
 * So the nodes together spend what was free, and its refill, once. Slots are this node's own, which are noted here in good
 * times too, against its share of the capacity. Without a recent reading, an {@link Allowance} holds as well.
 *
 * <p>Lock-outs that Redis has told of are noted here in good times too, and hold under any fallback. None starts here,
 * since no other node would learn of it.
 *
 * <p>Decisions take turns, so that none sees a counter that is being started again.
 */
final class FallbackLimiter {
    private final MemoryStore store;
    private final LongSupplier clock;
    private final Ticker ticker;
    private final int nodes;

    FallbackLimiter(LongSupplier clock, Ticker ticker, int nodes, int maxKeys) {
        this.store = new MemoryStore(clock, ticker, maxKeys);
        this.clock = clock;
        this.ticker = ticker;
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

    /**
     * Decides takes. What it admits is outstanding in the ledgers, and each charge other than a slot has a
     * {@link FallbackCharge} in its receipt.
     */
    synchronized Outcome decide(List<Step> steps, List<Ledger> ledgers) {
        if (steps.stream().anyMatch(step -> step.meter().fallback() == Meter.Fallback.DENY)) {
            return unanswered(steps);
        }
        long now = ticker.micros();
        @Nullable Allowance[] allowances = new Allowance[steps.size()];
        List<Step> shares = new ArrayList<>(steps.size());
        for (int i = 0; i < allowances.length; i++) {
            Step step = steps.get(i);
            // Before the start is read, so that a grant from Redis is either in that or sees this charge.
            ledgers.get(i).admit(step.amount());
            if (isChecked(step)) {
                start(step, ledgers.get(i));
                allowances[i] = ledgers.get(i).allowance(step.meter(), now);
                shares.add(share(step, allowances[i], now).waitingUpTo(Reading.NEVER));
            }
        }
        Outcome local = store.applyNow(shares);
        List<Reading> readings = new ArrayList<>(steps.size());
        for (int i = 0, next = 0; i < allowances.length; i++) {
            Step step = steps.get(i);
            Allowance allowance = allowances[i];
            Reading reading =
                    isChecked(step) ? shown(step, local.readings().get(next++)) : Reading.unknown(step.meter(), null);
            if (local.applied()) {
                reading = admitted(step, reading, ledgers.get(i), allowance);
            } else {
                ledgers.get(i).admit(-step.amount());
            }
            readings.add(
                    allowance == null
                            ? ofShare(step, reading, ledgers.get(i))
                            : guessed(step, reading, allowance, now));
        }
        return new Outcome(local.applied(), true, readings);
    }

    /** Even {@code allow} refuses what no state of the counter would admit. */
    private static boolean isChecked(Step step) {
        Meter meter = step.meter();
        return meter.fallback() == Meter.Fallback.LOCAL || meter.amount() == 0 || step.need() > meter.capacity();
    }

    private Reading admitted(Step step, Reading local, Ledger ledger, @Nullable Allowance allowance) {
        FallbackCharge charge = null;
        if (!step.isOnSlots()) {
            if (allowance != null) {
                allowance.add(step.amount(), 1);
            }
            if (step.amount() == 0) {
                return local;
            }
            ledger.chargeShare(step.amount());
            charge = new FallbackCharge(step, clock.getAsLong(), ledger, local.receipt(), allowance);
        }
        return local.withReceipt(new Receipt(0, step.argument(), local.atMicros(), step.amount(), true, charge));
    }

    private Step share(Step step, @Nullable Allowance allowance, long now) {
        Meter meter = step.meter();
        long capacity = meter.capacity();
        if (step.isOnSlots()) {
            long own = Math.min(capacity / nodes, allowance == null ? capacity : Allowance.perHour(meter));
            long othersShares = Math.max(0, capacity - Math.max(1, own));
            return new Step(Operation.TAKE, meter, step.key(), 1, othersShares + 1, step.argument(), null);
        }
        if (allowance != null && !allowance.admits(step, now)) {
            return Step.take(meter, step.key(), 0, Long.MAX_VALUE);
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

    /** What the other nodes use is a guess. So is any reading, but a refusal that would stand if they used nothing. */
    private Reading ofShare(Step step, Reading reading, Ledger ledger) {
        Meter meter = step.meter();
        if (nodes == 1 || !reading.known() || step.isOnSlots() || meter.isBookkeeping()) {
            return reading;
        }
        boolean spent = reading.waitMicros() == Reading.NEVER
                || (reading.waitMicros() > 0 && step.need() > mostThatIsFree(step, ledger));
        return spent ? reading : reading.refusedFor(Reading.Cause.UNKNOWN_USE);
    }

    private long mostThatIsFree(Step step, Ledger ledger) {
        long own = ledger.inShare();
        return ExactMath.add(store.applyOne(Step.peek(step.meter(), step.key())).free(), times(own) - own);
    }

    /** A take that no state of the counter would admit is no guess. */
    private Reading guessed(Step step, Reading reading, Allowance allowance, long now) {
        Meter meter = step.meter();
        if (reading.waitMicros() > 0 && (meter.amount() == 0 || step.need() > meter.capacity())) {
            return reading;
        }
        Reading within = step.isOnSlots()
                ? reading
                : reading.withFree(Math.min(reading.free(), times(allowance.left(meter, now))));
        return (within.waitMicros() == Reading.NEVER ? within.withWait(allowance.microsUntilMore(now)) : within)
                .refusedFor(Reading.Cause.UNKNOWN_USE);
    }

    /** Applies a peek, a raise or a record that Redis did not answer. Any other step only reads. */
    synchronized Reading adjust(Step step, Ledger ledger, @Nullable FallbackCharge record) {
        Meter meter = step.meter();
        if (meter.fallback() != Meter.Fallback.LOCAL && step.operation() != Operation.RAISE) {
            return Reading.unknown(meter, null);
        }
        start(step, ledger);
        if (step.operation() == Operation.RAISE) {
            return store.applyOne(step);
        }
        boolean charges = step.operation() == Operation.RECORD && !step.isOnSlots();
        Step local = charges ? Step.record(meter, step.key(), times(step.amount())) : Step.peek(meter, step.key());
        Reading reading = shown(step, store.applyOne(local));
        Allowance allowance = step.operation() == Operation.PEEK ? null : ledger.allowance(meter, ticker.micros());
        if (record != null) {
            record.inShare = reading.receipt();
            record.allowance = allowance;
        }
        reading = reading.withReceipt(null);
        ledger.chargeShare(charges ? step.amount() : 0);
        if (allowance == null) {
            return step.operation() == Operation.PEEK ? reading : ofShare(step, reading, ledger);
        }
        allowance.add(charges ? step.amount() : 0, 0);
        return reading.refusedFor(Reading.Cause.UNKNOWN_USE);
    }

    synchronized void refund(Step step, FallbackCharge charge) {
        if (charge.inShare != null) {
            store.applyOne(Step.refund(step.meter(), step.key(), times(step.amount()), charge.inShare));
        }
        if (charge.allowance != null) {
            boolean wholeCall = charge.step.operation() == Operation.TAKE && step.amount() == charge.step.amount();
            charge.allowance.add(-step.amount(), wholeCall ? -1 : 0);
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

    /** Notes what Redis has last said of a lock-out. A flood of keys evicts ledgers, and lock-outs only last of all. */
    void noteLockout(Step step, Ledger ledger) {
        if (step.meter().kind() == Meter.Kind.LOCKOUT) {
            synchronized (ledger) {
                long left = ledger.wholeIn(ticker.micros());
                if (left > 0) {
                    store.applyOne(Step.record(step.meter(), step.key(), left));
                } else {
                    store.remove(step.meter(), step.key());
                }
            }
        }
    }

    /** Starts the counter again if Redis has been heard from since it was last used here. */
    private void start(Step step, Ledger ledger) {
        boolean isNoted = step.isOnSlots() || step.meter().kind() == Meter.Kind.LOCKOUT;
        Ledger.Start start = isNoted ? null : ledger.newStart(ticker.micros());
        if (start != null) {
            long used = ExactMath.add(start.inRedis(), times(start.beside()));
            store.remove(step.meter(), step.key());
            store.applyOne(
                    used >= 0
                            ? Step.record(step.meter(), step.key(), used).lasting(start.leftMicros())
                            : Step.grant(step.meter(), step.key(), -used));
        }
    }

    private long times(long amount) {
        return ExactMath.multiplyDivide(amount, nodes, 1);
    }

    void close() {
        store.close();
    }
}
