package dev.headgate.internal.concurrent;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Real time whose tasks outlive the limiter. An attempt at a gate goes on after {@code close()}, and without its timeout
 * it could hang for ever. Tasks that are pending then move to the JDK's own timer, so no thread of the limiter's stays.
 */
public final class LastingTicker implements Ticker {
    private record Task(long dueMicros, CompletableFuture<Boolean> due) {}

    private final Ticker timer;
    private final Set<Task> pending = ConcurrentHashMap.newKeySet();
    private volatile boolean handedOver;

    public LastingTicker(Ticker timer) {
        this.timer = timer;
    }

    @Override
    public long micros() {
        return timer.micros();
    }

    @Override
    public Scheduled schedule(long delayMicros, Runnable work) {
        long now = micros();
        Task task = new Task(now + Math.min(delayMicros, Long.MAX_VALUE - now), new CompletableFuture<>());
        pending.add(task);
        Scheduled scheduled = timer.schedule(delayMicros, () -> task.due().complete(true));
        Futures.onSuccess(task.due(), wanted -> {
            pending.remove(task);
            scheduled.cancel();
            if (wanted) {
                work.run();
            }
        });
        if (handedOver) {
            move(task);
        }
        return () -> task.due().complete(false);
    }

    /** Must come before the timer is closed. */
    public void handOver() {
        handedOver = true;
        pending.forEach(this::move);
    }

    private void move(Task task) {
        task.due().completeOnTimeout(true, task.dueMicros() - micros(), TimeUnit.MICROSECONDS);
    }
}
