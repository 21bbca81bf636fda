package dev.headgate.internal.permit;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Cost;
import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.policy.LimitCompiler;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A permit that was granted, and what can still be done about its charges.
 *
 * <p>Each charge is adjusted at most once, by whichever comes first of a settlement that names its unit, a refund, and a
 * status that its policy refunds. Its reservation ends then, or when the permit is closed. What to adjust is decided under the lock, and sent to the store outside it.
 */
final class GrantedPermit extends DecidedPermit {
    private final Settlements settlements;
    private final CompiledRules rules;
    private final HeldSlots.@Nullable Holding slots;
    private final List<CompletableFuture<DecidedPermit>> shadows;

    /** For each charge, a bit for its adjustment and a bit for the end of its reservation. */
    private @Nullable BitSet claimed;

    private RunningCalls.@Nullable Minute running;
    private boolean settled;
    private boolean finished;

    GrantedPermit(
            Settlements settlements,
            ResolvedCall call,
            Outcome outcome,
            HeldSlots.@Nullable Holding slots,
            RunningCalls.@Nullable Minute running,
            List<CompletableFuture<DecidedPermit>> shadows) {
        super(call.charges(), outcome);
        this.settlements = settlements;
        this.running = running;
        this.rules = call.rules();
        this.shadows = shadows;
        this.slots = slots;
    }

    @Override
    public void settle(Cost actual) {
        Quantities real = API.unwrap(actual);
        rules.checkUnits(real);
        if (beginSettlement()) {
            adjust(charge -> settled(charge, real), false);
            stopRunning();
            tellShadows(shadow -> shadow.settle(actual));
        }
    }

    @Override
    public void refund() {
        if (beginSettlement()) {
            adjust(charge -> 0, false);
            tellShadows(Permit::refund);
        }
        close();
    }

    @Override
    public void finish(int status) {
        if (beginFinish()) {
            adjust(charge -> charge.limit().refunds(status) ? 0 : Quantities.UNSTATED, true);
            tellShadows(shadow -> shadow.finish(status));
        }
        close();
    }

    @Override
    public void close() {
        adjust(charge -> Quantities.UNSTATED, true);
        stopRunning();
        if (slots != null) {
            slots.release();
        }
        tellShadows(Permit::close);
    }

    private long settled(Charge charge, Quantities real) {
        long amount = real.stored(charge.limit().definition().unit());
        if (charge.stated() && amount != Quantities.UNSTATED) {
            settlements.settledFinalCost(charge);
        }
        return amount;
    }

    private synchronized void stopRunning() {
        if (running != null) {
            running.end(!settled
                    && charges().stream()
                            .anyMatch(charge ->
                                    !charge.limit().definition().unit().equals(Units.REQUESTS)));
            running = null;
        }
    }

    private synchronized boolean beginSettlement() {
        boolean first = !settled;
        settled = true;
        return first;
    }

    private synchronized boolean beginFinish() {
        boolean first = !finished;
        finished = true;
        return first;
    }

    /** Brings each charge to what it really cost, unless that is {@link Quantities#UNSTATED}. */
    private void adjust(ToLongFunction<Charge> realCost, boolean closing) {
        List<Charge> changes = null;
        for (int i = 0; i < charges().size(); i++) {
            Charge charge = charges().get(i);
            long real = charge.isSlot() || LimitCompiler.isPause(charge.limit())
                    ? Quantities.UNSTATED
                    : realCost.applyAsLong(charge);
            Step change = real != Quantities.UNSTATED && claim(2 * i)
                    ? change(charge.step(), real, reading(i).receipt())
                    : null;
            Receipt reservation = reading(i).reservation();
            if (reservation != null && (closing || real != Quantities.UNSTATED) && claim(2 * i + 1)) {
                if (real == Quantities.UNSTATED) {
                    settlements.closedUnsettled(charge);
                }
                Step taken = charge.step();
                change = (change != null ? change : Step.record(taken.meter(), taken.key(), 0)).releasing(reservation);
            }
            if (change != null) {
                changes = changes == null ? new ArrayList<>() : changes;
                changes.add(charge.with(change));
            }
        }
        if (changes != null) {
            settlements.adjustLater(changes);
        }
    }

    private synchronized boolean claim(int index) {
        if (claimed == null) {
            claimed = new BitSet();
        }
        boolean first = !claimed.get(index);
        claimed.set(index);
        return first;
    }

    private static @Nullable Step change(Step taken, long real, @Nullable Receipt receipt) {
        if (real > taken.amount()) {
            return Step.record(taken.meter(), taken.key(), real - taken.amount());
        }
        return real < taken.amount() && receipt != null
                ? Step.refund(taken.meter(), taken.key(), taken.amount() - real, receipt)
                : null;
    }

    /** Each action becomes part of the shadow's future, so that they run in order once Redis has answered. */
    private void tellShadows(Consumer<Permit> action) {
        for (int i = 0; i < shadows.size(); i++) {
            CompletableFuture<DecidedPermit> next = new CompletableFuture<>();
            CompletableFuture<DecidedPermit> previous;
            synchronized (this) {
                previous = shadows.set(i, next);
            }
            Futures.onSuccess(previous, shadow -> {
                action.accept(shadow);
                next.complete(shadow);
            });
        }
    }
}
