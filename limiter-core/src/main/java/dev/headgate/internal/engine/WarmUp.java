package dev.headgate.internal.engine;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.tier.SharedStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;

/**
 * Takes calls to Redis and back before any caller's deadline runs. A JVM's first calls load and link so much code that they
 * would time out, and {@code on-outage} would decide them.
 *
 * <p>The calls go through a store of their own, so they leave no reading, failure or debt in the limiter's. They look at or
 * are refused by limits of 0, so Redis writes nothing.
 */
final class WarmUp {
    static final int ROUNDS = 20;

    private static final int CALLERS = 4;
    private static final int MAX_KEYS = 1_000;
    private static final long HOUR_MICROS = 3_600_000_000L;

    /** Outlasts the warm-up and the closing of its store. */
    private static final long TIMEOUT_MICROS = 10_000_000;

    private WarmUp() {}

    /** Ends early at the first call that Redis does not decide, and when {@code patience} has run out. */
    static void run(Remote remote, Ticker ticker, LongSupplier clockMicros, Duration patience) {
        long endNanos = System.nanoTime() + patience.toNanos();
        List<List<Step>> calls = calls();
        Borrowed borrowed = new Borrowed(remote);
        Store store = SharedStore.over(borrowed, ticker, clockMicros, TIMEOUT_MICROS, 1, MAX_KEYS, true);
        try {
            for (int round = 0; round < ROUNDS && !borrowed.ended.isDone(); round++) {
                CompletableFuture.allOf(calls.stream().map(store::apply).toArray(CompletableFuture<?>[]::new))
                        .get(endNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (ExecutionException | TimeoutException e) {
            // The limiter's own calls will meet the same trouble, and report it.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            borrowed.ended.complete(null);
            store.close();
        }
    }

    private static List<List<Step>> calls() {
        List<List<Step>> calls = new ArrayList<>();
        for (Meter.Kind kind : Meter.Kind.values()) {
            // No policy has such a name.
            Meter.Builder nothing =
                    Meter.of("!warm-up:" + kind, kind, 0, HOUR_MICROS).fallback(Meter.Fallback.DENY);
            // An exact limit asks Redis each time, and the other is also refused from memory.
            Meter remembered = nothing.build();
            Meter exact = nothing.exact(true).build();
            for (int caller = 0; caller < CALLERS; caller++) {
                Step take = Step.take(exact, "exact" + caller, 1);
                calls.add(List.of(kind == Meter.Kind.SLOTS || caller % 2 == 0 ? take : take.reserving()));
            }
            calls.add(List.of(Step.take(remembered, "remembered", 1)));
            calls.add(List.of(Step.peek(exact, "seen")));
        }
        return calls;
    }

    /**
     * Leaves the remote open, and keeps its failures from the store, which would log an outage. Once the warm-up has
     * ended, it gives the refusals that Redis would have given.
     */
    private static final class Borrowed implements Remote {
        private final Remote remote;
        private final CompletableFuture<Void> ended = new CompletableFuture<>();

        Borrowed(Remote remote) {
            this.remote = remote;
        }

        @Override
        public CompletableFuture<Outcome> apply(List<Step> steps, long id, long withinMicros) {
            return remote.apply(steps, id, withinMicros)
                    .exceptionally(thrown -> {
                        ended.complete(null);
                        return refusal(steps);
                    })
                    .applyToEither(ended.thenApply(now -> refusal(steps)), outcome -> outcome);
        }

        private static Outcome refusal(List<Step> steps) {
            return new Outcome(
                    false,
                    false,
                    steps.stream()
                            .map(step -> new Reading(step.meter(), 0, 0, Reading.NEVER, 0, 0, null))
                            .toList());
        }

        @Override
        public CompletableFuture<Void> probe(Step near) {
            return remote.probe(near);
        }

        @Override
        public String shardOf(Step step) {
            return remote.shardOf(step);
        }

        @Override
        public void close() {}
    }
}
