package dev.headgate.internal.store.netty;

import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads of a client that Headgate made. They do not keep the JVM alive. */
public final class ClientThreads implements ThreadFactory {
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicInteger named = new AtomicInteger();

    @Override
    public Thread newThread(Runnable task) {
        return adopt(new FastThreadLocalThread(task, "headgate-redis-" + named.incrementAndGet()));
    }

    /** Takes in a thread that the client made itself and has not started. */
    public Thread adopt(Thread thread) {
        thread.setDaemon(true);
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        threads.add(thread);
        return thread;
    }

    /** Waits this long for each, once the client has been told to shut down. */
    public void awaitEnd(long millis) {
        try {
            for (Thread thread : threads) {
                if (!thread.equals(Thread.currentThread())) {
                    thread.join(millis);
                }
            }
            Redeployment.awaitNettysSharedThread();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
