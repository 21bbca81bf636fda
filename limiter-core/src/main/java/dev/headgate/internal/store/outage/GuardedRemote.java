package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Deadlines;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.StoreListener;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way to Redis, with a deadline on every request, and shut for a shard while its breaker is open. */
final class GuardedRemote {
    /**
     * One request.
     *
     * @param inTime the answer, or null as soon as it has failed or the deadline has passed; it never fails
     * @param reply the answer or failure, however late
     */
    record Exchange(CompletableFuture<@Nullable Outcome> inTime, CompletableFuture<Outcome> reply) {
        @SuppressWarnings("ReferenceEquality") // There is one such exchange.
        boolean wasSent() {
            return this != NOT_SENT;
        }
    }

    private static final Exchange NOT_SENT = new Exchange(
            CompletableFuture.completedFuture(null),
            CompletableFuture.failedFuture(new RemoteFailure(RemoteFailure.Kind.UNAVAILABLE, "not sent")));

    private final Remote remote;
    private final Ticker ticker;
    private final long timeoutMicros;
    private final RemoteFailure timedOut;
    private final Deadlines deadlines;
    private final Breakers breakers;

    /** For each reply that is awaited past its deadline, the way to give up on it, and its steps. */
    private final Map<Runnable, List<Step>> overdue = new ConcurrentHashMap<>();

    private volatile boolean closed;

    volatile @Nullable StoreListener listener;

    GuardedRemote(Remote remote, Ticker ticker, long timeoutMicros) {
        this.remote = remote;
        this.ticker = ticker;
        this.timeoutMicros = timeoutMicros;
        this.timedOut = new RemoteFailure(RemoteFailure.Kind.UNKNOWN, "no answer in " + timeoutMicros / 1000 + " ms");
        this.deadlines = new Deadlines(ticker);
        this.breakers = new Breakers(ticker, remote::shardOf, this::probe);
    }

    Breakers breakers() {
        return breakers;
    }

    long timeoutMicros() {
        return timeoutMicros;
    }

    String shardOf(Step step) {
        return remote.shardOf(step);
    }

    boolean isClosed() {
        return closed;
    }

    boolean isUp(Step step) {
        return !closed && !breakers.isOpen(step);
    }

    boolean isUp(List<Step> steps) {
        for (Step step : steps) {
            if (!isUp(step)) {
                return false;
            }
        }
        return true;
    }

    /** Whether no request is waiting for its reply. */
    boolean isIdle() {
        return deadlines.isIdle() && overdue.isEmpty();
    }

    /** Stops waiting for overdue replies from shards that are up, and says whether there were any. */
    boolean giveUpOverdue() {
        List<Runnable> ofShardsThatAreUp = overdue.entrySet().stream()
                .filter(request -> isUp(request.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        ofShardsThatAreUp.forEach(Runnable::run);
        return !ofShardsThatAreUp.isEmpty();
    }

    /** Completes a future with null at a deadline, or on closing. */
    void completeBy(long deadlineMicros, CompletableFuture<?> future) {
        deadlines.add(deadlineMicros, future);
    }

    Exchange send(List<Step> steps, long id, long deadlineMicros) {
        long now = ticker.micros();
        if (!isUp(steps) || deadlineMicros <= now) {
            return NOT_SENT;
        }
        CompletableFuture<@Nullable Object> first = new CompletableFuture<>();
        CompletableFuture<Outcome> reply = call(() -> remote.apply(steps, id, deadlineMicros - now))
                .exceptionallyCompose(thrown -> !first.isDone() && missedInAPause(steps, thrown, deadlineMicros)
                        ? call(() -> remote.apply(steps, id, Deadlines.MAX_GRACE_MICROS))
                        : CompletableFuture.failedFuture(thrown));
        race(reply, deadlineMicros, first);
        // The breaker hears of the result before the caller does, so the caller's next call sees what it did.
        return new Exchange(first.thenApply(result -> judge(result, steps, reply, now)), reply);
    }

    /**
     * A caller is still waiting past the deadline only if this JVM has stood still. A take that Redis has certainly not
     * applied can then be asked again, within the grace that {@link Deadlines} gives.
     */
    private boolean missedInAPause(List<Step> steps, Throwable thrown, long deadlineMicros) {
        return steps.get(0).operation() == Step.Operation.TAKE
                && RemoteFailure.of(thrown).kind() == RemoteFailure.Kind.UNAVAILABLE
                && ticker.micros() > deadlineMicros;
    }

    private @Nullable Outcome judge(
            @Nullable Object result, List<Step> steps, CompletableFuture<Outcome> reply, long sentMicros) {
        if (result == null) {
            Runnable giveUp = () -> reply.completeExceptionally(timedOut);
            overdue.put(giveUp, steps);
            Futures.onEnd(reply, (late, thrown) -> overdue.remove(giveUp));
            if (closed) {
                giveUp.run();
            }
        }
        StoreListener listener = this.listener;
        if (listener != null) {
            listener.exchanged(result instanceof Outcome, result == null, ticker.micros() - sentMicros);
        }
        if (result instanceof Outcome outcome) {
            breakers.succeeded(steps, outcome);
            return outcome;
        }
        breakers.failed(steps, sentMicros, result instanceof RemoteFailure failure ? failure : timedOut);
        return null;
    }

    private CompletableFuture<@Nullable RemoteFailure> probe(Step near) {
        CompletableFuture<Boolean> reply = call(() -> remote.probe(near)).thenApply(nothing -> true);
        CompletableFuture<@Nullable Object> first = new CompletableFuture<>();
        race(reply, ticker.micros() + timeoutMicros, first);
        return first.<@Nullable RemoteFailure>thenApply(result ->
                result instanceof Boolean ? null : result instanceof RemoteFailure failure ? failure : timedOut);
    }

    /** Completes {@code first} with the answer, the {@link RemoteFailure}, or null at the deadline. */
    private void race(CompletableFuture<?> reply, long deadlineMicros, CompletableFuture<@Nullable Object> first) {
        RemoteFailure.onEnd(reply, first::complete, first::complete);
        if (!first.isDone()) {
            deadlines.add(deadlineMicros, first);
        }
    }

    private static <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> request) {
        try {
            return request.get();
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    void close() {
        closed = true;
        breakers.stop();
        deadlines.close();
        overdue.keySet().forEach(Runnable::run);
        remote.close();
    }
}
