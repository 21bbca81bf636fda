package dev.headgate.internal.gate;

import dev.headgate.internal.concurrent.Futures;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of a {@link GateCall} on its caller's thread, so that the task keeps that thread's context.
 *
 * <p>Once the caller has left, a step runs wherever it arises. By then it can only tidy up.
 */
final class BlockingCall implements Executor {
    private static final long CHECK_MILLIS = 20;

    private final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();
    private final @Nullable BooleanSupplier cancelled;
    private volatile boolean left;

    interface Task<T extends @Nullable Object, X extends Exception> {
        T run(GateAttempt attempt) throws X, InterruptedException;
    }

    private BlockingCall(@Nullable BooleanSupplier cancelled) {
        this.cancelled = cancelled;
    }

    static <T extends @Nullable Object, X extends Exception> T run(GateCallSettings settings, Task<T, X> task)
            throws X, InterruptedException, TimeoutException {
        return BlockingCall.<T, X>run(settings, task, null);
    }

    /** For a caller that can give up without an interrupt. It is asked before each step, and often while the call waits. */
    @SuppressWarnings("unchecked") // All else that a call can end in is declared or unchecked.
    static <T extends @Nullable Object, X extends Exception> T run(
            GateCallSettings settings, Task<T, X> task, @Nullable BooleanSupplier cancelled)
            throws X, InterruptedException, TimeoutException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        BlockingCall caller = new BlockingCall(cancelled);
        CompletableFuture<T> result = GateCall.start(
                settings, caller, attempt -> runInterruptibly(() -> task.run(attempt), attempt::onAbort));
        caller.runUntil(result);
        Throwable failure = result.handle((value, thrown) -> thrown).join();
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw (X) failure;
        }
        return result.join();
    }

    /** A {@link FutureTask} sees to it that the interrupt of a timeout arrives before {@code run} returns, or never. */
    static <T extends @Nullable Object> CompletableFuture<T> runInterruptibly(
            Callable<T> task, Consumer<Runnable> onAbort) {
        CompletableFuture<T> ended = new CompletableFuture<>();
        FutureTask<Boolean> work = new FutureTask<>(() -> {
            try {
                return ended.complete(task.call());
            } catch (Throwable e) {
                return ended.completeExceptionally(e);
            }
        });
        onAbort.accept(() -> work.cancel(true));
        work.run();
        if (work.isCancelled()) {
            Thread.interrupted();
            // Work that is cancelled before it begins never runs, and would count as in flight for ever.
            ended.cancel(false);
        }
        return ended;
    }

    private void runUntil(CompletableFuture<?> result) throws InterruptedException {
        Futures.onEnd(result, (value, failure) -> execute(() -> {}));
        try {
            while (!result.isDone()) {
                // A task that has succeeded keeps its result, even if it left the thread interrupted.
                Runnable ready = steps.poll();
                if (ready == null) {
                    ready = cancelled == null ? steps.take() : steps.poll(CHECK_MILLIS, TimeUnit.MILLISECONDS);
                }
                if (cancelled != null && cancelled.getAsBoolean()) {
                    result.cancel(false);
                }
                if (ready != null) {
                    ready.run();
                }
            }
        } catch (InterruptedException e) {
            result.cancel(false);
            throw e;
        } finally {
            left = true;
            drain();
        }
    }

    @Override
    public void execute(Runnable step) {
        steps.add(step);
        if (left) {
            drain();
        }
    }

    private void drain() {
        for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
            step.run();
        }
    }
}
