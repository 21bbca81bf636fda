package dev.headgate.servlet.internal.filter;

import dev.headgate.Permit;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.internal.response.FilterResponses;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A request that waits for its permit on no thread.
 *
 * <p>Only a granted request is dispatched. A refusal is written from here, since a dispatch reaches the servlet whether
 * or not the filter is mapped for it.
 *
 * <p>The limiter's answer and the container's giving up race, and the first to take {@link #decided} has the request. A
 * permit that loses is refunded. No lock is held, because containers call listeners under locks of their own.
 */
final class Suspension implements AsyncListener {
    private static final Logger LOG = LoggerFactory.getLogger(RateLimitFilter.class);

    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final Admission admission;
    private final FilterResponses responses;
    private final WaitStrategy waiting;
    private final CompletableFuture<Permit> turn;
    private final DispatcherType type;
    private final AtomicBoolean decided = new AtomicBoolean();
    private long usualTimeoutMillis;
    private volatile boolean over;
    private volatile boolean dispatched;

    Suspension(
            HttpServletRequest request,
            HttpServletResponse response,
            Admission admission,
            FilterResponses responses,
            WaitStrategy waiting,
            CompletableFuture<Permit> turn) {
        this.request = request;
        this.response = response;
        this.admission = admission;
        this.responses = responses;
        this.waiting = waiting;
        this.turn = turn;
        this.type = request.getDispatcherType();
    }

    /** Suspends the request. The dispatch must then return without passing it on. */
    void begin() {
        AsyncContext async;
        try {
            async = request.startAsync(request, response);
            usualTimeoutMillis = async.getTimeout();
            // The limiter ends every wait.
            async.setTimeout(0);
            async.addListener(this);
            admission.suspended(this, async);
        } catch (RuntimeException e) {
            giveUp();
            throw e;
        }
        turn.thenAccept(permit -> proceed(async, permit)).exceptionally(cancelled -> null);
    }

    /** Notes that the request has come through the filter again. */
    void resume() {
        dispatched = false;
        waiting.resumed(true);
    }

    ResumedRequest asBeforeTheWait(HttpServletRequest redispatched) {
        return new ResumedRequest(redispatched, request, type);
    }

    /** Whether the request has had its turn, and has not yet come through the filter again. */
    boolean isDispatched() {
        return dispatched;
    }

    private void proceed(AsyncContext async, Permit permit) {
        if (!decided.compareAndSet(false, true)) {
            return;
        }
        try {
            if (admission.add(permit).granted()) {
                dispatched = true;
                async.dispatch();
            } else {
                async.start(() -> refuse(async, permit));
            }
        } catch (RuntimeException e) {
            LOG.debug("A request ended just as its wait did", e);
            dispatched = false;
            permit.refund();
        }
        if (over) {
            // The admission may have ended before it had the permit.
            permit.close();
        }
    }

    private void refuse(AsyncContext async, Permit refused) {
        boolean ended = false;
        try {
            if (!over) {
                responses.refuse(request, response, admission, refused);
                ended = true;
            }
        } catch (IOException e) {
            LOG.debug("A client left before it was refused", e);
        } catch (RuntimeException e) {
            LOG.warn("Could not write the refusal of a request that had waited", e);
        } finally {
            if (!over && !ended) {
                async.complete();
            }
        }
    }

    private void giveUp() {
        if (decided.compareAndSet(false, true) && !turn.cancel(false)) {
            turn.join().refund();
        }
    }

    /** Jetty would keep this cycle's timeout for the application's own. */
    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().setTimeout(usualTimeoutMillis);
        noteMissedResumption();
    }

    @Override
    public void onComplete(AsyncEvent event) {
        over = true;
        giveUp();
        noteMissedResumption();
    }

    /** An earlier filter has set a timeout of its own. It answers, or the container does. */
    @Override
    public void onTimeout(AsyncEvent event) {
        giveUp();
    }

    @Override
    public void onError(AsyncEvent event) {
        giveUp();
    }

    private void noteMissedResumption() {
        if (dispatched) {
            dispatched = false;
            waiting.resumed(false);
        }
    }
}
