package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Reservations;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Step.Receipt;
import dev.headgate.internal.store.StoreListener;
import dev.headgate.internal.store.StoreStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers every call by its deadline: with what Redis said, or else with what the {@link FallbackLimiter} says.
 *
 * <p>When the fallback has answered, the request's real result is awaited and Redis is brought into line with what the
 * caller was told. A charge that may have been applied is never sent again without its id.
 */
public final class OutageGuard {
    private static final long CLOSE_WAIT_NANOS = 1_000_000_000;

    private final GuardedRemote redis;
    private final Ticker ticker;
    private final FallbackLimiter fallback;
    private final PendingUsage pending;
    private final Outbox outbox;

    /** The fallback and the pending usage each keep up to {@code maxKeys} counters. */
    public OutageGuard(
            Remote remote,
            Ticker ticker,
            LongSupplier clockMicros,
            long timeoutMicros,
            int nodes,
            int maxKeys,
            LastReadings lastReadings,
            LongSupplier random) {
        this.redis = new GuardedRemote(remote, ticker, timeoutMicros);
        this.ticker = ticker;
        this.fallback = new FallbackLimiter(clockMicros, ticker, lastReadings, nodes, maxKeys);
        this.pending = new PendingUsage(clockMicros, ticker, nodes, maxKeys);
        this.outbox = new Outbox(redis, ticker, pending, random);
        redis.breaker().onRecovery(outbox::flush);
    }

    /** For a node that starts while Redis does not answer. */
    public void beginInOutage() {
        redis.breaker().openAtStart();
    }

    public StoreStatus status() {
        StoreStatus local = fallback.status();
        return new StoreStatus(true, redis.breaker().outage(), local.keys(), local.evicted());
    }

    public void listen(@Nullable StoreListener listener) {
        redis.listener = listener;
    }

    public long timeoutMicros() {
        return redis.timeoutMicros();
    }

    public boolean isUp() {
        return redis.isUp();
    }

    /** As {@code Store.apply}. The future never fails. A lease has no fallback, and comes back not applied. */
    public CompletableFuture<Outcome> apply(List<Step> steps, long deadlineMicros) {
        return Reservations.apply(steps, all -> send(all, deadlineMicros));
    }

    private CompletableFuture<Outcome> send(List<Step> steps, long deadlineMicros) {
        outbox.writeBackBefore(steps);
        Operation operation = steps.get(0).operation();
        if (operation != Operation.TAKE && operation != Operation.LEASE) {
            return adjust(steps, deadlineMicros);
        }
        GuardedRemote.Exchange exchange = redis.send(steps, Remote.ONCE, deadlineMicros);
        return exchange.inTime().thenApply(answer -> {
            if (answer != null) {
                if (answer.applied()) {
                    steps.forEach(fallback::noteSlot);
                }
                return answer;
            }
            Outcome told = operation == Operation.TAKE ? fallback.decide(steps) : FallbackLimiter.unanswered(steps);
            RemoteFailure.onEnd(exchange.reply(), late -> reconcile(steps, told, late), failure -> {
                if (failure.kind() != RemoteFailure.Kind.UNKNOWN) {
                    writeBackLater(told);
                }
            });
            return told;
        });
    }

    private void reconcile(List<Step> steps, Outcome told, Outcome late) {
        if (!late.applied()) {
            writeBackLater(told);
            return;
        }
        List<Step> refunds = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            Receipt receipt = late.readings().get(i).receipt();
            if (receipt == null) {
                continue;
            }
            FallbackCharge charge = chargeIn(told.readings().get(i).receipt());
            Step refund = charge == null ? null : charge.foundInRedis(receipt);
            if (!told.applied()) {
                refunds.add(Step.refund(steps.get(i).meter(), steps.get(i).key(), receipt.amount(), receipt));
            } else if (refund != null) {
                refunds.add(refund);
            }
        }
        if (!refunds.isEmpty()) {
            outbox.post(refunds);
        }
    }

    private void writeBackLater(Outcome told) {
        for (Reading reading : told.readings()) {
            FallbackCharge charge = chargeIn(reading.receipt());
            if (charge != null) {
                charge.writeBackLater(pending);
                outbox.flushLater();
            }
        }
    }

    private static @Nullable FallbackCharge chargeIn(@Nullable Receipt receipt) {
        return receipt != null && receipt.origin() instanceof FallbackCharge charge ? charge : null;
    }

    private CompletableFuture<Outcome> adjust(List<Step> steps, long deadlineMicros) {
        List<Step> forRedis = new ArrayList<>(steps.size());
        for (Step step : steps) {
            fallback.noteSlot(step);
            FallbackCharge charge = chargeIn(step.receipt());
            forRedis.add(charge == null ? step : refund(step, charge));
        }
        boolean resends = forRedis.stream().anyMatch(OutageGuard::mustArrive);
        long id = resends ? outbox.idFor(forRedis) : Remote.ONCE;
        long sentMicros = ticker.micros();
        GuardedRemote.Exchange exchange = redis.send(forRedis, id, deadlineMicros);
        if (resends) {
            RemoteFailure.onEnd(exchange.reply(), outcome -> {}, failure -> recover(forRedis, id, sentMicros, failure));
        }
        return exchange.inTime().thenApply(answer -> answer != null ? answer : adjustFallback(steps));
    }

    /** Refunds a charge that the fallback took, and returns what Redis is to do about it. */
    private Step refund(Step step, FallbackCharge charge) {
        fallback.refund(step, charge);
        Step inRedis = charge.refund(step.amount(), pending);
        return inRedis != null ? inRedis : nothing(step);
    }

    /** Only reads the counter, as a peek would, but can stand among adjustments. */
    private static Step nothing(Step step) {
        return Step.record(step.meter(), step.key(), 0);
    }

    /**
     * A slot's renewal is not among these: sent late, it could take a slot that has been freed. The caller of a grant or
     * a reset is told that it failed, and a raise is about the moment at which it was asked for.
     */
    private static boolean mustArrive(Step step) {
        return step.operation() == Operation.REFUND
                || (step.operation() == Operation.RECORD && step.amount() > 0 && !step.isOnSlots());
    }

    private void recover(List<Step> steps, long id, long sentMicros, RemoteFailure failure) {
        if (failure.kind() == RemoteFailure.Kind.UNKNOWN) {
            // Redis keeps an id beside the request's counters, so a second copy must name the same ones.
            List<Step> again = steps.stream()
                    .map(step -> mustArrive(step) ? step : nothing(step))
                    .toList();
            outbox.repost(again, id, sentMicros);
            return;
        }
        // One by one, so that a foreign value under one key does not cost the others their adjustment.
        for (Step step : steps) {
            if (step.operation() == Operation.REFUND) {
                outbox.post(List.of(step));
            } else if (mustArrive(step)) {
                pending.add(step.meter(), step.key(), step.amount());
                outbox.flushLater();
            }
        }
    }

    private Outcome adjustFallback(List<Step> steps) {
        if (steps.stream()
                .anyMatch(step -> step.operation() == Operation.GRANT || step.operation() == Operation.RESET)) {
            return FallbackLimiter.unanswered(steps);
        }
        return new Outcome(true, true, steps.stream().map(fallback::adjust).toList());
    }

    /** Gives Redis up to a second of real time to take what is on its way or pending. */
    public void close() {
        long start = System.nanoTime();
        outbox.flush();
        while (redis.isUp()
                && !(redis.isIdle() && outbox.isEmpty())
                && System.nanoTime() - start < CLOSE_WAIT_NANOS
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(1_000_000);
            outbox.flush();
        }
        redis.close();
        fallback.close();
        pending.close();
    }
}
