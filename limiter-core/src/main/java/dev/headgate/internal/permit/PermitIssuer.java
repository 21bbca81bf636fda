package dev.headgate.internal.permit;

import dev.headgate.internal.alert.Alerts;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.observe.Observers;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store, with all that follows from its answers: permits, held slots, shadow counts, alerts and waking waiters. */
public final class PermitIssuer {
    private static final Logger LOG = LoggerFactory.getLogger(PermitIssuer.class);

    private final LogThrottle failures = new LogThrottle();
    private final Store store;
    private final Alerts alerts;
    private final Observers observers;
    private final HeldSlots slots;

    private volatile Consumer<Charge> onFreed = charge -> {};

    public PermitIssuer(Store store, Alerts alerts, Observers observers, Ticker ticker) {
        this.store = store;
        this.alerts = alerts;
        this.observers = observers;
        this.slots = new HeldSlots(this::adjust, ticker);
    }

    /** Sets who is told when this node has made room on a counter. */
    public void onFreed(Consumer<Charge> listener) {
        onFreed = listener;
    }

    /** Asks the store and nothing more. An answer to takes that is applied must be {@linkplain #conclude concluded}. */
    public CompletableFuture<Outcome> ask(List<Charge> charges) {
        return charges.isEmpty()
                ? CompletableFuture.completedFuture(DecidedPermit.UNLIMITED.outcome())
                : store.apply(Charge.steps(charges));
    }

    /** As {@link #ask}, for a caller that has nobody to throw to: a store that fails has refused. */
    public CompletableFuture<Outcome> askOrRefuse(List<Charge> charges) {
        return CompletableFuture.completedFuture(charges).thenCompose(this::ask).exceptionally(failure -> {
            if (failures.isDue()) {
                LOG.error("The store failed, so a call that could have waited is refused", failure);
            }
            List<Reading> unknown = charges.stream()
                    .map(charge -> Reading.unknown(charge.step().meter(), null))
                    .toList();
            return new Outcome(false, false, unknown);
        });
    }

    /** Makes final a refusal that a queue gave without asking the store. */
    public DecidedPermit conclude(DecidedPermit refusal) {
        alerts.review(refusal.charges(), refusal.outcome());
        return refusal;
    }

    /** Makes an answer final. */
    public DecidedPermit conclude(ResolvedCall call, Outcome outcome) {
        alerts.review(call.charges(), outcome);
        if (!outcome.applied()) {
            return new DecidedPermit(call.charges(), outcome);
        }
        List<CompletableFuture<DecidedPermit>> shadows = call.shadows().isEmpty() ? List.of() : new ArrayList<>();
        for (List<Charge> charges : call.shadows()) {
            ResolvedCall shadow = new ResolvedCall(call.rules(), charges, List.of());
            shadows.add(ask(charges).thenApply(answer -> {
                DecidedPermit decided = conclude(shadow, answer);
                observers.decided(charges, charges, answer);
                return decided;
            }));
        }
        return granted(call, outcome, shadows);
    }

    /** The permit for an answer that was applied, and that can raise no alert or has been looked at for one. */
    public DecidedPermit granted(ResolvedCall call, Outcome outcome, List<CompletableFuture<DecidedPermit>> shadows) {
        return new GrantedPermit(this::adjustLater, call, outcome, slots.hold(call.charges(), outcome), shadows);
    }

    public Map<String, Integer> callsInFlight() {
        return slots.callsByPolicy();
    }

    /** Makes changes that are never refused. */
    public CompletableFuture<Outcome> adjust(List<Charge> changes) {
        return ask(changes).thenApply(outcome -> {
            alerts.review(changes, outcome);
            for (Charge change : changes) {
                Step.Operation operation = change.step().operation();
                if (operation != Step.Operation.RECORD && operation != Step.Operation.RAISE) {
                    onFreed.accept(change);
                }
            }
            return outcome;
        });
    }

    private void adjustLater(List<Charge> changes) {
        Futures.onSuccess(adjust(changes), outcome -> {});
    }

    public void close() {
        slots.close();
        store.close();
    }
}
