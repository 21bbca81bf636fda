package dev.headgate.internal.store.redis;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.RemoteFailure.Kind;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.Step.Receipt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Steps in several Cluster slots, which no one script call can reach.
 *
 * <p>Takes and leases go slot by slot, the narrowest first, so that a caller who is locked out or over a limit of their own never
 * touches one that others share. If a slot refuses or fails, what the earlier ones charged is refunded before the answer
 * is given. Others can see such a charge meanwhile, and it stays if the refund is lost: too little is admitted, never
 * too much. Other steps cannot be refused and go to all slots at once, each slot remembering the id for itself.
 */
final class CrossSlotRequest {
    private static final long REFUND_WITHIN_MICROS = 10_000_000;

    /** Sends steps that are all in one slot. */
    interface Sender {
        CompletableFuture<Outcome> send(List<Step> steps, long id, boolean onlyCheck, long deadlineMicros);
    }

    private final Sender sender;
    private final List<Step> steps;
    private final List<List<Integer>> parts;
    private final long id;
    private final long deadlineMicros;
    private final Reading[] readings;

    /** Each part lists the indexes of the steps in one slot. */
    CrossSlotRequest(Sender sender, List<Step> steps, Collection<List<Integer>> parts, long id, long deadlineMicros) {
        this.sender = sender;
        this.steps = steps;
        this.parts = new ArrayList<>(parts);
        this.id = id;
        this.deadlineMicros = deadlineMicros;
        this.readings =
                steps.stream().map(step -> Reading.unknown(step.meter(), null)).toArray(Reading[]::new);
    }

    CompletableFuture<Outcome> start() {
        Operation operation = steps.get(0).operation();
        if (operation != Operation.TAKE && operation != Operation.LEASE) {
            return atOnce(operation == Operation.PEEK);
        }
        parts.sort(Comparator.comparing(this::isGlobal)
                .thenComparing(this::hasNoLockout)
                .thenComparingLong(this::callsThatFit));
        return debit(0);
    }

    private boolean isGlobal(List<Integer> part) {
        return RedisKeys.isGlobal(steps.get(part.get(0)).meter());
    }

    private boolean hasNoLockout(List<Integer> part) {
        return part.stream().noneMatch(index -> steps.get(index).meter().kind() == Meter.Kind.LOCKOUT);
    }

    private long callsThatFit(List<Integer> part) {
        return part.stream()
                .map(steps::get)
                .filter(step -> step.meter().kind() != Meter.Kind.LOCKOUT)
                .mapToLong(step -> step.meter().capacity() / Math.max(1, step.amount()))
                .min()
                .orElse(0);
    }

    private CompletableFuture<Outcome> atOnce(boolean harmless) {
        List<CompletableFuture<Result>> sent =
                parts.stream().map(part -> send(part, false)).toList();
        return all(sent).thenApply(results -> {
            boolean touched = results.stream().anyMatch(Result::mayHaveApplied);
            for (Result result : results) {
                if (result.failure() != null) {
                    throw touched && !harmless ? partly(result.failure()) : result.failure();
                }
            }
            return outcome(true);
        });
    }

    private CompletableFuture<Outcome> debit(int next) {
        if (next == parts.size()) {
            return CompletableFuture.completedFuture(outcome(true));
        }
        return send(parts.get(next), false).thenCompose(result -> {
            if (result.applied()) {
                return debit(next + 1);
            }
            CompletableFuture<List<Result>> refunds =
                    all(parts.subList(0, next).stream().map(this::refund).toList());
            RemoteFailure failure = result.failure();
            if (failure != null) {
                return refunds.thenApply(results -> {
                    throw results.stream().allMatch(Result::applied) ? failure : partly(failure);
                });
            }
            // The caller is told to wait for the slowest of all its limits, so the rest are asked too.
            CompletableFuture<List<Result>> checks = all(parts.subList(next + 1, parts.size()).stream()
                    .map(part -> send(part, true))
                    .toList());
            return refunds.thenCombine(checks, (refunded, checked) -> outcome(false));
        });
    }

    private CompletableFuture<Result> send(List<Integer> part, boolean onlyCheck) {
        return keep(part, sender.send(part.stream().map(steps::get).toList(), id, onlyCheck, deadlineMicros));
    }

    private CompletableFuture<Result> refund(List<Integer> part) {
        List<Step> refunds = new ArrayList<>();
        for (int index : part) {
            Step step = steps.get(index);
            Receipt receipt = readings[index].receipt();
            readings[index] = readings[index].withReceipt(null);
            refunds.add(
                    receipt == null
                            ? Step.peek(step.meter(), step.key())
                            : Step.refund(step.meter(), step.key(), receipt.amount(), receipt));
        }
        return keep(part, sender.send(refunds, Remote.ONCE, false, deadlineMicros + REFUND_WITHIN_MICROS));
    }

    private CompletableFuture<Result> keep(List<Integer> part, CompletableFuture<Outcome> answer) {
        return answer.handle((outcome, thrown) -> {
            if (thrown != null) {
                return new Result(false, RemoteFailure.of(thrown));
            }
            for (int i = 0; i < part.size(); i++) {
                readings[part.get(i)] = outcome.readings().get(i);
            }
            return new Result(outcome.applied(), null);
        });
    }

    private static CompletableFuture<List<Result>> all(List<CompletableFuture<Result>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
    }

    private Outcome outcome(boolean applied) {
        return new Outcome(applied, false, Arrays.asList(readings));
    }

    private static RemoteFailure partly(RemoteFailure cause) {
        return new RemoteFailure(Kind.UNKNOWN, cause.getMessage() + ", after another Cluster slot had been charged");
    }

    private record Result(boolean applied, @Nullable RemoteFailure failure) {
        boolean mayHaveApplied() {
            return applied || (failure != null && failure.kind() == Kind.UNKNOWN);
        }
    }
}
