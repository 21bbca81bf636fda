package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Lockouts;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.StoreListener;
import dev.headgate.internal.store.StoreStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers every call by its deadline: with what Redis said, or else with what the {@link FallbackLimiter} says.
 *
 * <p>Each counter has a {@link Ledger} of what Redis may not have. Whatever Redis must still be told is a {@link Delivery}
 * in the {@link Outbox}, which ends in Redis or in {@link Losses}. A charge that may have been applied is never sent again
 * without its id.
 */
public final class OutageGuard {
    private static final long CLOSE_PATIENCE_NANOS = 1_000_000_000L;
    private static final long CLOSE_LIMIT_NANOS = 20_000_000_000L;
    private static final int MAX_LEDGERS = 100_000;

    private final GuardedRemote redis;
    private final FallbackLimiter fallback;
    private final Ledgers ledgers;
    private final Losses losses;
    private final Outbox outbox;
    private final Takes takes;
    private final Adjustments adjustments;

    /** {@code maxKeys} bounds the ledgers and the shares of a policy, and all write-backs. */
    public OutageGuard(
            Remote remote,
            Ticker ticker,
            LongSupplier clockMicros,
            long timeoutMicros,
            int nodes,
            int maxKeys,
            LongSupplier random) {
        this.redis = new GuardedRemote(remote, ticker, timeoutMicros);
        this.fallback = new FallbackLimiter(clockMicros, ticker, nodes, maxKeys);
        this.ledgers = new Ledgers(Math.min(maxKeys, MAX_LEDGERS));
        this.losses = new Losses(ticker);
        this.outbox = new Outbox(redis, ticker, random);
        WriteBacks writeBacks = new WriteBacks(clockMicros, ticker, nodes, maxKeys, outbox, losses);
        this.takes = new Takes(redis, fallback, writeBacks, outbox, losses, clockMicros, ticker);
        this.adjustments = new Adjustments(redis, fallback, writeBacks, outbox, losses, clockMicros, ticker);
        redis.breakers().onRecovery(outbox::flush);
    }

    /** For a node that starts while Redis does not answer. */
    public void beginInOutage() {
        redis.breakers().openAtStart();
    }

    public StoreStatus status() {
        StoreStatus local = fallback.status();
        return new StoreStatus(true, redis.breakers().outage(), local.keys(), local.evicted(), losses.totals());
    }

    public void listen(@Nullable StoreListener listener) {
        redis.listener = listener;
    }

    public void onOutage(Consumer<@Nullable String> listener) {
        redis.breakers().onChange(listener);
    }

    public CompletableFuture<@Nullable String> probe() {
        return redis.breakers().probeAll();
    }

    public long timeoutMicros() {
        return redis.timeoutMicros();
    }

    /** Whether a request for this step's counter would be sent. */
    public boolean isUp(Step step) {
        return redis.isUp(step);
    }

    /** As {@code Store.apply}. The future never fails. A lease has no fallback, and comes back not applied. */
    public CompletableFuture<Outcome> apply(List<Step> steps, long deadlineMicros) {
        return Lockouts.apply(steps, all -> {
            Request request = new Request(all, ledgers.of(all), deadlineMicros);
            Operation operation = all.get(0).operation();
            return operation == Operation.TAKE || operation == Operation.LEASE
                    ? takes.apply(request)
                    : adjustments.apply(request);
        });
    }

    /**
     * Delivers what is owed until Redis has taken nothing for a second, plus the timeout while a request is on its way, and
     * for 20 s of real time at most. Replies that are still overdue then, as from a master that has died, are given up, and
     * what can be sent again gets a second round. What is left is reported as lost.
     */
    public void close() {
        long start = System.nanoTime();
        deliver(start);
        if (redis.giveUpOverdue()) {
            deliver(start);
        }
        outbox.close();
        redis.close();
        losses.close();
        fallback.close();
        ledgers.clear();
    }

    private void deliver(long start) {
        long timeoutNanos = 1000 * redis.timeoutMicros();
        long lastProgress = System.nanoTime();
        long delivered = outbox.delivered();
        outbox.flush();
        while (!redis.isClosed()
                && !(redis.isIdle() && outbox.isEmpty())
                && System.nanoTime() - lastProgress < CLOSE_PATIENCE_NANOS + (redis.isIdle() ? 0 : timeoutNanos)
                && System.nanoTime() - start < CLOSE_LIMIT_NANOS
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(1_000_000);
            outbox.flush();
            if (outbox.delivered() != delivered) {
                delivered = outbox.delivered();
                lastProgress = System.nanoTime();
            }
        }
    }
}
