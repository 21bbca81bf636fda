package dev.headgate.servlet.internal.filter;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.annotation.RequiredCall;
import dev.headgate.servlet.RateLimitFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How one filter's requests wait: suspended where that is safe, else on a bounded number of the container's threads. */
final class WaitStrategy {
    static final int DEFAULT_MAX_BLOCKED = 32;

    private static final Logger LOG = LoggerFactory.getLogger(RateLimitFilter.class);

    /** The values of the init parameter {@code suspend}. */
    enum Suspend {
        AUTO,
        ALWAYS,
        NEVER
    }

    private final Suspend suspend;
    private final int maxBlocked;
    private final Semaphore blockable;
    private final Predicate<Thread> isVirtual;
    private final AtomicBoolean warnedOfBound = new AtomicBoolean();
    private final DownstreamFilters downstreamFilters = new DownstreamFilters();
    private final AtomicBoolean missedResumption = new AtomicBoolean();
    private volatile boolean sawResumption;
    private volatile boolean resumingSkipsFilters;

    WaitStrategy(Suspend suspend, int maxBlocked) {
        this(suspend, maxBlocked, thread -> thread.getClass().getName().equals("java.lang.VirtualThread"));
    }

    /** Java 17 has no virtual threads, nor a method to ask for them. */
    WaitStrategy(Suspend suspend, int maxBlocked, Predicate<Thread> isVirtual) {
        this.isVirtual = isVirtual;
        this.maxBlocked = maxBlocked;
        this.suspend = suspend;
        this.blockable = new Semaphore(maxBlocked);
    }

    /** Whether the request can leave this dispatch now, and come back to this point in another. */
    boolean canSuspend(HttpServletRequest request, HttpServletResponse response) {
        DispatcherType type = request.getDispatcherType();
        // Whoever forwards expects the response to be done when the forward returns.
        boolean resumable = type == DispatcherType.REQUEST || type == DispatcherType.ASYNC;
        if (suspend == Suspend.NEVER
                || !resumable
                || !request.isAsyncSupported()
                || request.isAsyncStarted()
                || response.isCommitted()
                || "websocket".equalsIgnoreCase(request.getHeader("Upgrade"))) {
            return false;
        }
        if (suspend == Suspend.ALWAYS || type == DispatcherType.ASYNC) {
            return true;
        }
        return (sawResumption || !missedResumption.get()) && !downstreamFilters.mayExist(request);
    }

    /** Whether a body is late is a matter of chance, so nothing else may depend on it. */
    boolean canSuspendForBody(HttpServletRequest request, HttpServletResponse response) {
        return !resumingSkipsFilters && canSuspend(request, response);
    }

    void resumedAfterBody(HttpServletRequest request) {
        if (suspend == Suspend.AUTO && downstreamFilters.wereSkipped(request)) {
            resumingSkipsFilters = true;
        }
    }

    /** Waits on this thread, unless too many do: then the call is decided at once. A virtual thread is not scarce. */
    Permit block(RequiredCall due, Limiter limiter) {
        if (isVirtual.test(Thread.currentThread())) {
            return due.acquire(limiter);
        }
        if (!blockable.tryAcquire()) {
            Permit permit = limiter.tryAcquire(due.call());
            if (!permit.granted() && maxBlocked > 0 && warnedOfBound.compareAndSet(false, true)) {
                LOG.warn(
                        "A request was refused without waiting in its queue, since {} already wait on their threads. Raise \"max-blocked\" within the container's pool, set \"suspend\" to \"always\", or use virtual threads",
                        maxBlocked);
            }
            return permit;
        }
        try {
            return due.acquire(limiter);
        } finally {
            blockable.release();
        }
    }

    /** Notes whether a request that was resumed came through the filter again, which shows how that is mapped. */
    void resumed(boolean throughFilter) {
        if (throughFilter) {
            sawResumption = true;
        } else if (!sawResumption && missedResumption.compareAndSet(false, true)) {
            LOG.warn(
                    "A request that had waited went on without the rate limit filter, so woven methods could not see"
                            + " it. Map the filter for the ASYNC dispatcher type.{}",
                    suspend == Suspend.AUTO ? " Until then, requests that wait will block their threads." : "");
        }
    }
}
