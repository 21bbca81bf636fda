package dev.headgate.internal.gate;

import dev.headgate.GateBusyException;
import dev.headgate.LimiterListener;
import dev.headgate.LimiterListener.AttemptReport.Kind;
import dev.headgate.Permit;
import dev.headgate.internal.concurrent.CallbackPool;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.DecidedPermit;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call through a gate: wait for a permit, run the task, judge its end, back off, and again.
 *
 * <p>Its steps run one after another on its executor, and it is in one stage at a time. However the result fails, from
 * within or by the caller's hand, that stage is stopped. So a permit is always closed, refunded or handed to the caller,
 * and none is held during a backoff.
 */
final class GateCall<T extends @Nullable Object> {
    private static final Logger LOG = LoggerFactory.getLogger(GateCall.class);

    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final GateCallSettings settings;
    private final Ticker ticker;
    private final Executor executor;
    private final Function<GateAttempt, CompletableFuture<T>> task;
    private volatile Runnable stopStage = () -> {};

    private int number;
    private long waited;
    private @Nullable Throwable lastThrown;

    /** The gate's own timeout, as opposed to one that a task threw. */
    static final class Overdue extends TimeoutException {
        Overdue(String message) {
            super(message);
        }
    }

    private record Report(
            String policy,
            int number,
            Kind kind,
            OptionalInt status,
            Duration waited,
            Duration took,
            boolean willRetry,
            int inFlight,
            int queued)
            implements LimiterListener.AttemptReport {}

    private GateCall(GateCallSettings settings, Executor executor, Function<GateAttempt, CompletableFuture<T>> task) {
        this.settings = settings;
        this.ticker = settings.context.ticker();
        this.executor = executor;
        this.task = task;
    }

    static <T extends @Nullable Object> CompletableFuture<T> start(
            GateCallSettings settings, Executor executor, Function<GateAttempt, CompletableFuture<T>> task) {
        GateCall<T> call = new GateCall<>(settings, executor, task);
        Futures.onEnd(call.result, (value, failure) -> {
            if (failure != null) {
                call.stopStage.run();
            }
        });
        call.enter();
        return call.result;
    }

    static <T extends @Nullable Object> CompletableFuture<T> startAsync(
            GateCallSettings settings, Function<GateAttempt, ? extends CompletionStage<T>> task) {
        Executor executor = settings.context.executor();
        return start(settings, executor, attempt -> {
            CompletableFuture<T> running = task.apply(attempt).toCompletableFuture();
            attempt.onAbort(() -> {
                if (!running.isDone()) {
                    executor.execute(() -> running.cancel(true));
                }
            });
            return running;
        });
    }

    private void step(Runnable work) {
        executor.execute(() -> {
            try {
                work.run();
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
    }

    private void stage(Runnable stop) {
        stopStage = stop;
        if (result.isDone()) {
            stop.run();
        }
    }

    private void enter() {
        number++;
        if (settings.context.isClosed()) {
            turnAway(settings.busy("the limiter is closed", lastThrown), 0);
            return;
        }
        if (number == 1 && executor instanceof CallbackPool pool && pool.turnsCallsAway()) {
            turnAway(settings.busy("too many results are waiting for the limiter's threads", null), 0);
            return;
        }
        long asked = ticker.micros();
        CompletableFuture<Permit> turn = settings.enter();
        stage(() -> turn.cancel(false));
        Futures.onEnd(turn, (permit, failure) -> {
            if (failure != null) {
                result.completeExceptionally(failure);
            } else {
                step(() -> admit((DecidedPermit) permit, ticker.micros() - asked));
            }
        });
    }

    private void admit(DecidedPermit permit, long wait) {
        long time = settings.attemptTime();
        if (permit.granted() && time > 0 && !result.isDone()) {
            waited = wait;
            run(new GateAttempt(settings, number, permit), time);
            return;
        }
        permit.refund();
        if (settings.context.isClosed()) {
            turnAway(settings.busy("the limiter is closed", lastThrown), wait);
        } else if (permit.granted()) {
            turnAway(settings.busy("the deadline passed while the call waited", lastThrown), wait);
        } else {
            turnAway(settings.refused(permit, lastThrown), wait);
        }
    }

    private void turnAway(GateBusyException busy, long wait) {
        if (!result.isDone()) {
            waited = wait;
            report(Kind.BUSY, OptionalInt.empty(), 0, false);
            result.completeExceptionally(busy);
        }
    }

    private void run(GateAttempt attempt, long time) {
        long began = ticker.micros();
        Ticker.Scheduled timeout = time == GateCallSettings.FOREVER
                ? () -> {}
                : ticker.schedule(time, () -> cutShort(attempt, began, overdue(time)));
        attempt.onAbort(timeout::cancel);
        stage(() -> cutShort(attempt, began, new CancellationException()));
        CompletableFuture<T> running;
        settings.context.countRunning(settings.policy, 1);
        try {
            running = task.apply(attempt);
        } catch (Throwable e) {
            running = CompletableFuture.failedFuture(e);
        }
        Futures.onEnd(running, (value, thrown) -> {
            settings.context.countRunning(settings.policy, -1);
            timeout.cancel();
            if (attempt.end()) {
                long took = ticker.micros() - began;
                attempt.afterPause(() -> step(() -> judgeOrDiscard(attempt, took, value, thrown)));
            } else {
                discard(value);
            }
        });
    }

    private Overdue overdue(long time) {
        return new Overdue("attempt " + number + " at the gate " + settings.policy + " was given up after "
                + time / 1_000 + " ms");
    }

    private void cutShort(GateAttempt attempt, long began, Exception why) {
        if (attempt.end()) {
            long took = ticker.micros() - began;
            attempt.abort();
            step(() -> judge(attempt, took, null, why));
        } else if (result.isCompletedExceptionally()) {
            attempt.abort();
        }
    }

    /** The application's rule may throw. */
    private void judgeOrDiscard(GateAttempt attempt, long took, @Nullable T value, @Nullable Throwable thrown) {
        try {
            judge(attempt, took, value, thrown);
        } catch (RuntimeException | Error e) {
            attempt.abort();
            discard(value);
            throw e;
        }
    }

    private void judge(GateAttempt attempt, long took, @Nullable T value, @Nullable Throwable thrown) {
        OptionalInt status = attempt.status();
        if (thrown == null && status.orElse(0) < FailedAttempt.FIRST_ERROR_STATUS) {
            report(Kind.SUCCESS, status, took, false);
            finish(attempt, value, null);
            return;
        }
        FailedAttempt failure = attempt.failure(thrown);
        if (failure.costsNothing()) {
            attempt.chargeOnlyTheRequest();
        }
        boolean retryable = !isCancellation(thrown)
                && !(thrown instanceof GateBusyException || thrown instanceof Error)
                && settings.options.rule().test(failure);
        boolean mayRetry =
                retryable && number < settings.retry.attempts() && !result.isDone() && attempt.canBeRepeated(failure);
        long pause = attempt.pauseMicros();
        long delay = pause + settings.backoffAfter(number);
        boolean inTime = delay < settings.untilDeadline();
        boolean paused = mayRetry && pause > 0 && !(inTime && settings.waitsOut(pause));
        boolean retries = mayRetry && inTime && !paused;
        Kind kind = kind(failure, thrown, retryable);
        report(kind, status, took, retries);
        if (kind == Kind.ERROR && settings.isTask) {
            explainWhyNotRetried(failure, thrown);
        }
        if (!retries && !paused) {
            finish(attempt, value, thrown);
            return;
        }
        attempt.abort();
        discard(value);
        lastThrown = thrown;
        if (paused) {
            result.completeExceptionally(settings.paused(pause, thrown));
            return;
        }
        CompletableFuture<Boolean> backoff = settings.context.sleep(delay);
        stage(() -> backoff.complete(true));
        Futures.onSuccess(
                backoff,
                over -> step(() -> {
                    if (!result.isDone()) {
                        enter();
                    }
                }));
    }

    /** A rule of the application's own needs no explaining, nor does a connection that broke. */
    private void explainWhyNotRetried(FailedAttempt failure, @Nullable Throwable thrown) {
        if (settings.options.hasOwnRule() || number == settings.retry.attempts()) {
            return;
        }
        if (failure.heldBack()) {
            settings.context.warnings.taskNotRepeated(
                    settings.policy, failure.status().orElse(0));
        } else if (failure.status().isEmpty()
                && thrown instanceof Exception
                && !(thrown instanceof IOException || thrown instanceof GateBusyException)) {
            settings.context.warnings.answerNotReported(settings.policy, thrown);
        }
    }

    private static boolean isCancellation(@Nullable Throwable thrown) {
        return thrown instanceof CancellationException || thrown instanceof InterruptedException;
    }

    private static Kind kind(FailedAttempt failure, @Nullable Throwable thrown, boolean retryable) {
        if (failure.throttled()) {
            return Kind.THROTTLED;
        }
        if (isCancellation(thrown)) {
            return Kind.CANCELLED;
        }
        return thrown instanceof Overdue ? Kind.TIMEOUT : retryable ? Kind.RETRYABLE_ERROR : Kind.ERROR;
    }

    private void finish(GateAttempt attempt, @Nullable T value, @Nullable Throwable thrown) {
        if (thrown != null) {
            attempt.abort();
            result.completeExceptionally(thrown);
            return;
        }
        attempt.deliver();
        if (!result.complete(value)) {
            attempt.abort();
            discard(value);
        }
    }

    private static void discard(@Nullable Object value) {
        if (value instanceof AutoCloseable resource) {
            try {
                resource.close();
            } catch (Exception e) {
                LOG.debug("A result that nobody will get could not be closed", e);
            }
        }
    }

    private void report(Kind kind, OptionalInt status, long took, boolean willRetry) {
        Report report = new Report(
                settings.policy,
                number,
                kind,
                status,
                GateCallSettings.duration(waited),
                GateCallSettings.duration(took),
                willRetry,
                settings.context.running(settings.policy),
                settings.context.queued(settings.policy));
        settings.context.tell(listener -> listener.onAttempt(report));
    }
}
