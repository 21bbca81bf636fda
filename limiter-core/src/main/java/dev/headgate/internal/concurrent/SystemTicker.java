package dev.headgate.internal.concurrent;

import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Real time, on one daemon thread that exists only while there are tasks. Once closed, it drops them. */
public final class SystemTicker implements Ticker, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SystemTicker.class);

    private final long startNanos = System.nanoTime();
    private final ScheduledThreadPoolExecutor executor;
    private volatile @Nullable Thread latest;

    public SystemTicker(String threadName) {
        executor = new ScheduledThreadPoolExecutor(1, task -> {
            Thread thread = new Thread(null, task, threadName, 0, false);
            thread.setDaemon(true);
            latest = thread;
            return thread;
        });
        executor.setRemoveOnCancelPolicy(true);
        executor.setKeepAliveTime(5, TimeUnit.SECONDS);
        executor.allowCoreThreadTimeOut(true);
    }

    @Override
    public long micros() {
        return (System.nanoTime() - startNanos) / 1_000;
    }

    @Override
    public Scheduled schedule(long delayMicros, Runnable task) {
        try {
            Future<?> future = executor.schedule(() -> run(task), delayMicros, TimeUnit.MICROSECONDS);
            return () -> future.cancel(false);
        } catch (RejectedExecutionException closed) {
            return () -> {};
        }
    }

    private static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            LOG.error("A background task failed", e);
        }
    }

    /** Drops the tasks that have not begun, and waits briefly for the thread to end. */
    @Override
    public void close() {
        executor.shutdownNow();
        Thread thread = latest;
        if (thread != null && !thread.equals(Thread.currentThread())) {
            try {
                thread.join(2_000);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
