package dev.headgate.internal.concurrent;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs what an application chains to its asynchronous calls.
 *
 * <p>A task may carry a permit, and comes from a thread that must neither wait nor run it, so none is ever rejected. The
 * backlog is bounded where calls begin instead: none may begin while the pool {@linkplain #turnsCallsAway turns them
 * away}. So it passes {@link #MAX_BACKLOG} only by the calls that were already under way.
 */
public final class CallbackPool implements Executor {
    public static final int THREADS = 8;
    public static final int MAX_BACKLOG = 20_000;

    private static final Logger LOG = LoggerFactory.getLogger(CallbackPool.class);

    private final WorkerPool workers = new WorkerPool("headgate-callbacks", THREADS, Integer.MAX_VALUE);
    private final LogThrottle warnings = new LogThrottle();

    @Override
    public void execute(Runnable task) {
        try {
            workers.execute(task);
        } catch (RejectedExecutionException afterClose) {
            task.run();
        }
    }

    /** Whether a new call that needs this pool must be refused, which is then logged. */
    public boolean turnsCallsAway() {
        if (workers.backlog() < MAX_BACKLOG) {
            return false;
        }
        if (warnings.isDue()) {
            LOG.warn(
                    "{} results of asynchronous calls are waiting for the threads headgate-callbacks, so further such calls are refused. Code that is chained to them is slow or blocks; hand it on to an executor of your own",
                    MAX_BACKLOG);
        }
        return true;
    }

    /** Ends the threads. Tasks that they have not begun after a second are run on this one. */
    public void finish() {
        workers.finish();
    }
}
