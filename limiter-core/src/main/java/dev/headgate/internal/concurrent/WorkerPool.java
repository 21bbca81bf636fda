package dev.headgate.internal.concurrent;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A bounded pool of daemon threads for the application's code. It has no thread while it has no work. */
public final class WorkerPool implements Executor, AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(1);

    private final ThreadPoolExecutor pool;

    public WorkerPool(String name, int threads, int backlog) {
        pool = new ThreadPoolExecutor(
                threads, threads, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(backlog), task -> {
                    Thread thread = new Thread(null, task, name, 0, false);
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
    }

    /** Throws {@link java.util.concurrent.RejectedExecutionException} if the backlog is full or the pool is closed. */
    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    int backlog() {
        return pool.getQueue().size();
    }

    /** Gives the work in hand a second to end, and then interrupts it. */
    @Override
    public void close() {
        stop(GRACE);
    }

    /** As {@link #close}, but work that no thread has begun by then is done on this one. */
    public void finish() {
        stop(GRACE).forEach(Runnable::run);
    }

    /** Gives the work in hand this long to end, and returns what no thread has begun by then. */
    public List<Runnable> stop(Duration patience) {
        List<Runnable> notBegun = new ArrayList<>();
        pool.shutdown();
        try {
            if (!pool.awaitTermination(patience.toNanos(), TimeUnit.NANOSECONDS)) {
                notBegun.addAll(pool.shutdownNow());
                pool.awaitTermination(1, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            notBegun.addAll(pool.shutdownNow());
            Thread.currentThread().interrupt();
        }
        return notBegun;
    }
}
