package dev.headgate.internal.store.netty;

import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps Netty from holding a web application in memory after it is undeployed. Where Netty is on the JVM's own class
 * path it can hold nothing, and this does nothing.
 */
public final class Redeployment {
    private static final boolean POSSIBLE =
            !ClassLoader.getSystemClassLoader().equals(FastThreadLocal.class.getClassLoader());

    private Redeployment() {}

    /** Netty leaves thread-locals on every thread that calls it. Those that were there before are someone else's. */
    public static <T> T leavingNoThreadLocals(Supplier<T> call) {
        if (!POSSIBLE || Thread.currentThread() instanceof FastThreadLocalThread || FastThreadLocal.size() > 0) {
            return call.get();
        }
        try {
            return call.get();
        } finally {
            FastThreadLocal.removeAll();
        }
    }

    /**
     * Closing a client starts Netty's shared thread, which ends after a quiet second. If its class loader has been closed
     * by then, it fails to, and never does.
     */
    static void awaitNettysSharedThread() throws InterruptedException {
        if (POSSIBLE) {
            try {
                GlobalEventExecutor.INSTANCE.awaitInactivity(2, TimeUnit.SECONDS);
            } catch (IllegalStateException neverStarted) {
                // The client used an event loop that is not its own.
            }
        }
    }
}
