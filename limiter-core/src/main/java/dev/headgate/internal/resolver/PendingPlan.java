package dev.headgate.internal.resolver;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Thrown in place of waiting for a plan resolver, on a thread that must not block. Nothing has been charged by then.
 *
 * <p>It is an {@link Error} so that it passes the code that keeps a shadow policy's faults from failing a call.
 */
public final class PendingPlan extends Error {
    private static final ThreadLocal<Boolean> NO_WAITING = ThreadLocal.withInitial(() -> false);

    private final transient CompletableFuture<?> over;

    PendingPlan(CompletableFuture<?> lookup, long nanosLeft) {
        super(null, null, false, false);
        this.over = lookup.thenApply(answer -> true).completeOnTimeout(false, nanosLeft, TimeUnit.NANOSECONDS);
    }

    /** Runs work that throws this where it would wait for a plan. */
    public static <T> T insteadOfWaiting(Supplier<T> work) {
        boolean before = NO_WAITING.get();
        NO_WAITING.set(true);
        try {
            return work.get();
        } finally {
            NO_WAITING.set(before);
        }
    }

    static boolean isWanted() {
        return NO_WAITING.get();
    }

    /** Completes when the resolver has answered or its time is up, after which the same work need not wait for it. */
    public CompletableFuture<?> over() {
        return over;
    }
}
