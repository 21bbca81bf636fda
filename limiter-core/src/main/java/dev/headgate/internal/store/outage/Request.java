package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Steps on their way to Redis, with the ledger of each. What is due on those ledgers goes first. */
final class Request {
    final List<Step> steps;
    final List<Ledger> ledgers;
    final long deadlineMicros;
    private final List<Ledger.Mark> marks;

    Request(List<Step> steps, List<Ledger> ledgers, long deadlineMicros) {
        this.steps = steps;
        this.ledgers = ledgers;
        this.deadlineMicros = deadlineMicros;
        this.marks = new ArrayList<>(steps.size());
    }

    /**
     * Runs {@code send} once the write-backs of these counters have been answered, or half of the time is gone. That keeps
     * the reply from lacking them, though the ledgers allow for it if it does.
     */
    CompletableFuture<Outcome> afterWriteBacks(
            GuardedRemote redis, Outbox outbox, long now, Supplier<CompletableFuture<Outcome>> send) {
        List<CompletableFuture<Boolean>> attempts = new ArrayList<>(0);
        long latestMicros = deadlineMicros - redis.timeoutMicros() / 2;
        if (now < deadlineMicros && redis.isUp(steps)) {
            for (Ledger ledger : ledgers) {
                for (Delivery due : ledger.due()) {
                    CompletableFuture<Boolean> attempt = outbox.hurry(due);
                    if (attempt != null && !attempt.isDone()) {
                        attempts.add(attempt);
                    }
                }
            }
        }
        if (attempts.isEmpty() || now >= latestMicros) {
            return markAnd(send);
        }
        CompletableFuture<?> ready = CompletableFuture.allOf(attempts.toArray(CompletableFuture<?>[]::new));
        redis.completeBy(latestMicros, ready);
        return ready.thenCompose(done -> markAnd(send));
    }

    private CompletableFuture<Outcome> markAnd(Supplier<CompletableFuture<Outcome>> send) {
        ledgers.forEach(ledger -> marks.add(ledger.mark()));
        return send.get();
    }

    /** Notes the reply to one step, and returns how much of this node's use it may lack. */
    long heard(int index, Outcome reply, long now) {
        return ledgers.get(index).heard(reply.readings().get(index), marks.get(index), now);
    }
}
