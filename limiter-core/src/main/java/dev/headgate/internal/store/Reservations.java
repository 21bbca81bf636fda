package dev.headgate.internal.store;

import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Step.Receipt;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Tells apart what is reserved of a counter, and may still come back, from what is spent.
 *
 * <p>A counter holds both alike. Beside it stands a sliding log of the charges that are reserved, which is changed and
 * read in the same request, and so atomically. It is an ordinary counter that never refuses, so every store keeps it, and
 * the entries of a node that died run out by themselves.
 */
public final class Reservations {
    /** After this long a reservation counts as spent, though its call can still be settled. */
    public static final long LIFE_MICROS = 15 * 60_000_000L;

    private Reservations() {}

    /** Whether a step reserves or releases, so that no lease can serve it: other nodes must see that. */
    public static boolean changedBy(Step step) {
        return step.reserves() || step.releases() != null;
    }

    /** Applies the steps together with those on their logs, and adds what the logs say to the readings. */
    public static CompletableFuture<Outcome> apply(
            List<Step> steps, Function<List<Step>, CompletableFuture<Outcome>> store) {
        List<Step> all = null;
        for (int i = 0; i < steps.size(); i++) {
            if (needsLog(steps.get(i))) {
                all = all == null ? new ArrayList<>(steps) : all;
                all.add(onLog(steps.get(i)));
            }
        }
        return all == null ? store.apply(steps) : store.apply(all).thenApply(outcome -> merge(steps, outcome));
    }

    private static boolean needsLog(Step step) {
        boolean whole = step.operation() == Operation.PEEK || step.operation() == Operation.RESET;
        return changedBy(step)
                || step.meter().expectsReservations()
                || (whole && !step.isOnSlots() && step.meter().kind() != Meter.Kind.LOCKOUT);
    }

    private static Step onLog(Step step) {
        Meter log = step.meter().reservations();
        Receipt ending = step.releases();
        if (ending != null) {
            return Step.refund(log, step.key(), ending.amount(), ending);
        }
        // A step that only reads is of the same sort as the others.
        return switch (step.operation()) {
            case TAKE -> Step.take(log, step.key(), step.reserves() ? step.amount() : 0, 0);
            case PEEK -> Step.peek(log, step.key());
            case LEASE -> Step.lease(log, step.key(), 0, 0, 1);
            case RESET -> Step.reset(log, step.key());
            case RECORD, REFUND, GRANT, RAISE -> Step.record(log, step.key(), 0);
        };
    }

    private static Outcome merge(List<Step> steps, Outcome outcome) {
        List<Reading> readings = new ArrayList<>(steps.size());
        for (int i = 0, next = steps.size(); i < steps.size(); i++) {
            Reading reading = outcome.readings().get(i);
            if (needsLog(steps.get(i))) {
                Reading log = outcome.readings().get(next++);
                reading = reading.withReserved(log.known() ? log.spent() : 0, log.receipt());
            }
            readings.add(reading);
        }
        return new Outcome(outcome.applied(), outcome.degraded(), readings);
    }
}
