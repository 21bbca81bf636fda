package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Step.Receipt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers the steps that are never refused by their deadline, and sees that refunds and overruns reach Redis in the end.
 * Each shard gets its own steps, so that none waits for another.
 */
final class Adjustments {
    private final GuardedRemote redis;
    private final FallbackLimiter fallback;
    private final WriteBacks writeBacks;
    private final Outbox outbox;
    private final Losses losses;
    private final LongSupplier clock;
    private final Ticker ticker;

    Adjustments(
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

    CompletableFuture<Outcome> apply(Request whole) {
        Map<String, List<Integer>> shards = new LinkedHashMap<>();
        if (whole.steps.size() > 1 && !isByOperator(whole.steps)) {
            for (int i = 0; i < whole.steps.size(); i++) {
                shards.computeIfAbsent(redis.shardOf(whole.steps.get(i)), shard -> new ArrayList<>())
                        .add(i);
            }
        }
        if (shards.size() <= 1) {
            return send(whole);
        }
        Reading[] readings = new Reading[whole.steps.size()];
        CompletableFuture<Boolean> degraded = CompletableFuture.completedFuture(false);
        for (List<Integer> part : shards.values()) {
            Request request = new Request(
                    part.stream().map(whole.steps::get).toList(),
                    part.stream().map(whole.ledgers::get).toList(),
                    whole.deadlineMicros);
            degraded = degraded.thenCombine(send(request), (before, outcome) -> {
                for (int i = 0; i < part.size(); i++) {
                    readings[part.get(i)] = outcome.readings().get(i);
                }
                return before || outcome.degraded();
            });
        }
        return degraded.thenApply(any -> new Outcome(true, any, Arrays.asList(readings)));
    }

    private static boolean isByOperator(List<Step> steps) {
        return steps.stream()
                .anyMatch(step -> step.operation() == Operation.GRANT || step.operation() == Operation.RESET);
    }

    private CompletableFuture<Outcome> send(Request request) {
        List<Step> forRedis = new ArrayList<>(request.steps.size());
        for (int i = 0; i < request.steps.size(); i++) {
            forRedis.add(applyHere(request.steps.get(i), request.ledgers.get(i)));
        }
        return request.afterWriteBacks(redis, outbox, ticker.micros(), () -> {
            long id = forRedis.stream().anyMatch(Adjustments::mustArrive) ? outbox.idFor(forRedis) : Remote.ONCE;
            long sentMicros = ticker.micros();
            GuardedRemote.Exchange exchange = redis.send(forRedis, id, request.deadlineMicros);
            for (int i = 0; exchange.wasSent() && i < forRedis.size(); i++) {
                if (renewsSlot(forRedis.get(i))) {
                    writeBacks.renewing(forRedis.get(i).argument(), request.ledgers.get(i));
                }
            }
            @Nullable FallbackCharge[] records = records(request, forRedis);
            RemoteFailure.onEnd(
                    exchange.reply(),
                    outcome -> outbox.post(RepeatedAdjustment.refundsOf(
                            records, outcome, Delivery.NO_DOUBT, sentMicros, ticker, losses)),
                    failure -> recover(request, forRedis, records, id, sentMicros, failure));
            return exchange.inTime()
                    .thenApply(answer -> answer != null ? noted(request, answer) : estimate(request, records));
        });
    }

    /** Follows each record, so that one which Redis does not answer can be refunded too. */
    private @Nullable FallbackCharge[] records(Request request, List<Step> steps) {
        @Nullable FallbackCharge[] records = new FallbackCharge[steps.size()];
        for (int i = 0; i < records.length; i++) {
            Step step = steps.get(i);
            if (step.operation() == Operation.RECORD && mustArrive(step)) {
                records[i] = FallbackCharge.ofRecord(step, clock.getAsLong(), request.ledgers.get(i));
            }
        }
        return records;
    }

    /** Does this node's part of a step, and returns what Redis is to do about it. */
    private Step applyHere(Step step, Ledger ledger) {
        fallback.noteSlot(step);
        Receipt receipt = step.receipt();
        if (receipt != null && step.isOnSlots()) {
            return writeBacks.freeSlot(receipt.mark(), ledger) ? step : nothing(step);
        }
        FallbackCharge charge = FallbackCharge.in(receipt);
        if (charge == null) {
            return step;
        }
        fallback.refund(step, charge);
        List<Delivery> refund = charge.refund(step.amount());
        if (refund.size() == 1 && refund.get(0) instanceof Adjustment withReceipt) {
            return withReceipt.near;
        }
        outbox.post(refund);
        return nothing(step);
    }

    /** Only reads the counter, as a peek would, but can stand among adjustments. */
    private static Step nothing(Step step) {
        return Step.record(step.meter(), step.key(), 0);
    }

    private static boolean renewsSlot(Step step) {
        return step.isOnSlots() && step.operation() == Operation.RECORD && step.amount() > 0;
    }

    /** The caller of a grant or a reset is told that it failed, and a raise is about the moment at which it was asked for. */
    private static boolean mustArrive(Step step) {
        return step.operation() == Operation.REFUND
                || (step.operation() == Operation.RECORD && step.amount() > 0 && !step.isOnSlots());
    }

    private void recover(
            Request request,
            List<Step> steps,
            @Nullable FallbackCharge[] records,
            long id,
            long sentMicros,
            RemoteFailure failure) {
        boolean inDoubt = failure.kind() == RemoteFailure.Kind.UNKNOWN;
        if (inDoubt && steps.stream().anyMatch(Adjustments::mustArrive)) {
            List<Step> again = steps.stream()
                    .map(step -> mustArrive(step) ? step : nothing(step))
                    .toList();
            outbox.postLater(new RepeatedAdjustment(again, records, ticker, losses).inDoubt(id, sentMicros));
        }
        // One by one, so that a foreign value under one key does not cost the others their adjustment.
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            FallbackCharge record = records[i];
            if (renewsSlot(step)) {
                writeBacks.oweSlot(step, true, request.ledgers.get(i));
            } else if (!inDoubt && step.operation() == Operation.REFUND) {
                outbox.post(List.of(new Adjustment(step, losses)));
            } else if (!inDoubt && record != null) {
                request.ledgers.get(i).admit(step.amount());
                record.writeBack(writeBacks);
                request.ledgers.get(i).resolve(step.amount());
            }
        }
    }

    private Outcome noted(Request request, Outcome answer) {
        for (int i = 0; i < request.steps.size(); i++) {
            request.heard(i, answer, ticker.micros());
            fallback.noteLockout(request.steps.get(i), request.ledgers.get(i));
        }
        return answer;
    }

    private Outcome estimate(Request request, @Nullable FallbackCharge[] records) {
        if (isByOperator(request.steps)) {
            return FallbackLimiter.unanswered(request.steps);
        }
        List<Reading> readings = new ArrayList<>(request.steps.size());
        for (int i = 0; i < request.steps.size(); i++) {
            FallbackCharge record = records[i];
            Reading reading = fallback.adjust(request.steps.get(i), request.ledgers.get(i), record);
            readings.add(record == null ? reading : reading.withReceipt(record.receipt()));
        }
        return new Outcome(true, true, readings);
    }
}
