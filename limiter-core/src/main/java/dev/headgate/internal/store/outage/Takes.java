package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Step.Receipt;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers takes and leases by their deadline, and then brings Redis into line with what the caller was told.
 *
 * <p>A take of an estimate goes under an id, so that it can be repeated if no reply comes. Any other take that gets no
 * reply may have been applied, and is reported and left alone: an id for each would be a key in Redis for each call.
 */
final class Takes {
    private static final long OWN_USE_WAIT_MICROS = 250_000;

    private final GuardedRemote redis;
    private final FallbackLimiter fallback;
    private final WriteBacks writeBacks;
    private final Outbox outbox;
    private final Losses losses;
    private final LongSupplier clock;
    private final Ticker ticker;

    Takes(
            GuardedRemote redis,
            FallbackLimiter fallback,
            WriteBacks writeBacks,
            Outbox outbox,
            Losses losses,
            LongSupplier clock,
            Ticker ticker) {
        this.redis = redis;
        this.fallback = fallback;
        this.writeBacks = writeBacks;
        this.outbox = outbox;
        this.losses = losses;
        this.clock = clock;
        this.ticker = ticker;
    }

    CompletableFuture<Outcome> apply(Request request) {
        return request.afterWriteBacks(redis, outbox, ticker.micros(), () -> {
            long id = canBeRepeated(request.steps) ? outbox.idFor(request.steps) : Remote.ONCE;
            long sentMicros = ticker.micros();
            GuardedRemote.Exchange exchange = redis.send(request.steps, id, request.deadlineMicros);
            return exchange.inTime()
                    .thenApply(answer ->
                            answer != null ? confirm(request, answer) : decide(request, exchange, id, sentMicros));
        });
    }

    /**
     * The counters must be one caller's, or one policy's global ones. Others are in several Cluster slots and are taken in
     * turn, so an id would outlive a take that was undone.
     */
    private static boolean canBeRepeated(List<Step> steps) {
        for (Step step : steps) {
            if (step.reserves()) {
                return steps.stream()
                        .allMatch(other ->
                                other.key().equals(step.key()) && scope(other).equals(scope(step)));
            }
        }
        return false;
    }

    private static String scope(Step step) {
        Meter meter = step.meter();
        return meter.source().equals("global") ? "global:" + meter.series().split(":", 2)[0] : meter.source();
    }

    /** Passes on Redis's answer, unless it grants what the fallback has already handed out. */
    private Outcome confirm(Request request, Outcome answer) {
        List<Step> steps = request.steps;
        long now = ticker.micros();
        List<Reading> refusal = null;
        if (answer.applied()) {
            steps.forEach(fallback::noteSlot);
        }
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            Reading reading = answer.readings().get(i);
            long lacks = request.heard(i, answer, now);
            fallback.noteLockout(step, request.ledgers.get(i));
            long mustBeLeft = step.operation() == Operation.TAKE ? step.need() - step.amount() : 0;
            if (lacks > 0
                    && answer.applied()
                    && step.meter().fallback() == Meter.Fallback.LOCAL
                    && reading.free() - lacks < mustBeLeft) {
                refusal = refusal != null ? refusal : new ArrayList<>(answer.readings());
                refusal.set(
                        i,
                        reading.withFree(Math.max(0, reading.free() + step.amount() - lacks))
                                .withWait(OWN_USE_WAIT_MICROS)
                                .refusedFor(Reading.Cause.RESERVED));
            }
        }
        if (refusal == null) {
            holdSlots(request, answer);
            return answer;
        }
        steps.stream().filter(Step::isOnSlots).map(SlotWriteBack::freeing).forEach(fallback::noteSlot);
        undo(steps, answer);
        refusal.replaceAll(reading -> reading.withReceipt(null));
        return new Outcome(false, true, refusal);
    }

    private static void holdSlots(Request request, Outcome told) {
        for (int i = 0; told.applied() && i < request.steps.size(); i++) {
            if (request.steps.get(i).isOnSlots()) {
                request.ledgers.get(i).hold(request.steps.get(i).argument());
            }
        }
    }

    private Outcome decide(Request request, GuardedRemote.Exchange exchange, long id, long sentMicros) {
        List<Step> steps = request.steps;
        boolean lease = steps.get(0).operation() == Operation.LEASE;
        Outcome told = lease ? FallbackLimiter.unanswered(steps) : fallback.decide(steps, request.ledgers);
        holdSlots(request, told);
        for (int i = 0; told.applied() && i < steps.size(); i++) {
            // Taking a slot can be repeated, so it need not wait to hear what became of the request.
            if (steps.get(i).isOnSlots()) {
                writeBacks.oweSlot(steps.get(i), exchange.wasSent(), request.ledgers.get(i));
                request.ledgers.get(i).resolve(1);
            }
        }
        RemoteFailure.onEnd(exchange.reply(), late -> answeredLate(steps, told, late, sentMicros), failure -> {
            if (failure.kind() != RemoteFailure.Kind.UNKNOWN) {
                writeBack(told);
            } else if (!lease) {
                neverAnswered(request, told, id, sentMicros);
            }
        });
        return told;
    }

    private void answeredLate(List<Step> steps, Outcome told, Outcome late, long sentMicros) {
        if (!late.applied()) {
            writeBack(told);
        } else if (!told.applied()) {
            undo(steps, late);
        } else {
            for (int i = 0; i < steps.size(); i++) {
                FallbackCharge charge = FallbackCharge.in(told.readings().get(i).receipt());
                if (charge != null) {
                    Reading reading = late.readings().get(i);
                    outbox.post(charge.foundIn(
                            new AppliedCharge(charge.step, reading, sentMicros, sentMicros, ticker, losses)));
                }
            }
        }
    }

    private void neverAnswered(Request request, Outcome told, long id, long sentMicros) {
        @Nullable FallbackCharge[] charges = new FallbackCharge[request.steps.size()];
        for (int i = 0; i < charges.length; i++) {
            Step step = request.steps.get(i);
            if (told.applied()) {
                charges[i] = FallbackCharge.in(told.readings().get(i).receipt());
            } else if (step.isOnSlots()) {
                outbox.postLater(new Adjustment(SlotWriteBack.freeing(step), losses));
            } else if (step.amount() > 0) {
                long atMicros = clock.getAsLong() - (ticker.micros() - sentMicros);
                charges[i] = new FallbackCharge(step, atMicros, request.ledgers.get(i));
            }
        }
        RepeatedTake take = new RepeatedTake(request.steps, charges, clock, ticker, losses);
        if (id == Remote.ONCE) {
            outbox.post(take.abandoned(Losses.Reason.NO_REPLY));
        } else {
            outbox.postLater(take.inDoubt(id, sentMicros));
        }
    }

    private void writeBack(Outcome told) {
        for (Reading reading : told.readings()) {
            FallbackCharge charge = FallbackCharge.in(reading.receipt());
            if (charge != null) {
                charge.writeBack(writeBacks);
            }
        }
    }

    /** Refunds what Redis granted to a caller who was refused. */
    private void undo(List<Step> steps, Outcome granted) {
        List<Delivery> refunds = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            Receipt receipt = granted.readings().get(i).receipt();
            if (receipt != null) {
                Receipt proof = step.operation() == Operation.LEASE ? receipt.leftover(receipt.amount()) : receipt;
                refunds.add(new Adjustment(Step.refund(step.meter(), step.key(), receipt.amount(), proof), losses));
            }
        }
        outbox.post(refunds);
    }
}
