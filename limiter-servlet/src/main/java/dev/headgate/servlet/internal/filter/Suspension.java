package dev.headgate.servlet.internal.filter;

import dev.headgate.Permit;
import dev.headgate.internal.annotation.RequiredCall;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.internal.body.Upload;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A request that waits on no thread for its permit, and before that for its body if a policy reads it.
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
    private final HttpRules rules;
    private final WaitStrategy waiting;

    private final DispatcherType type;
    private final AtomicBoolean decided = new AtomicBoolean();
    private volatile Runnable stopWaiting = () -> {};
    private volatile @Nullable Upload upload;
    private volatile boolean granted;
    private long usualTimeoutMillis;
    private volatile boolean over;
    private volatile boolean dispatched;

    Suspension(
            HttpServletRequest request,
            HttpServletResponse response,
            Admission admission,
            HttpRules rules,
            WaitStrategy waiting) {
        this.request = admission.body().restore(request, response);
        this.response = response;
        this.admission = admission;
        this.rules = rules;
        this.waiting = waiting;

        this.type = request.getDispatcherType();
    }

    /** Suspends the request until it has its turn. The dispatch must then return without passing it on. */
    void awaitTurn(CompletableFuture<Permit> turn) {
        stopWaiting = () -> withdraw(turn);
        follow(begin(Duration.ZERO), turn);
    }

    /** As {@link #awaitTurn}, for a request that cannot ask for its turn before its body is there. */
    void awaitBody(Upload upload, DispatchCharges charges) {
        stopWaiting = upload::abandon;
        this.upload = upload;
        AsyncContext async = begin(upload.deadline().plus(charges.longestWait()));
        // A failure is answered inside the container's callback: once that returns, the response may be another
        // client's.
        // The decision is not made there, since the callback's thread may be one that must not block.
        upload.begin(() -> onContainerThread(async, () -> decide(async, charges)), failure -> fail(async, failure));
    }

    /** With a timeout of zero, the limiter ends the wait. */
    private AsyncContext begin(Duration timeout) {
        try {
            AsyncContext async = request.startAsync(request, response);
            usualTimeoutMillis = async.getTimeout();
            async.setTimeout(timeout.toMillis());
            async.addListener(this);
            admission.suspended(this, async);
            return async;
        } catch (RuntimeException e) {
            giveUp();
            throw e;
        }
    }

    private void onContainerThread(AsyncContext async, Runnable task) {
        try {
            if (!decided.get()) {
                async.start(task);
            }
        } catch (RuntimeException e) {
            LOG.debug("A request ended just as its body did", e);
        }
    }

    private void decide(AsyncContext async, DispatchCharges charges) {
        CompletableFuture<Permit> turn;
        try {
            RequiredCall due = charges.call();
            turn = due != null && due.mayWait()
                    ? due.acquireAsync(rules.limiter())
                    : CompletableFuture.completedFuture(
                            due == null ? Permit.unlimited() : rules.limiter().tryAcquire(due.call()));
        } catch (RuntimeException e) {
            fail(async, e);
            return;
        }
        stopWaiting = () -> withdraw(turn);
        if (decided.get()) {
            withdraw(turn);
        }
        follow(async, turn);
    }

    private void follow(AsyncContext async, CompletableFuture<Permit> turn) {
        turn.thenAccept(permit -> proceed(async, permit)).exceptionally(cancelled -> null);
    }

    private void fail(AsyncContext async, RuntimeException failure) {
        if (decided.compareAndSet(false, true)) {
            stopWaiting.run();
            answer(async, () -> {
                if (rules.responses().answer(failure, request, response, admission)) {
                    return;
                }
                LOG.error("The limits of a request could not be applied", failure);
                response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
                async.complete();
            });
        }
    }

    /** Notes that the request has come through the filter again. */
    void resume(HttpServletRequest redispatched) {
        dispatched = false;
        waiting.resumed(true);
        if (upload != null) {
            waiting.resumedAfterBody(redispatched);
        }
    }

    boolean wasGranted() {
        return granted;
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
            if (admission.add(permit, rules).granted()) {
                granted = true;
                dispatched = true;
                async.dispatch();
            } else {
                async.start(() -> answer(async, () -> rules.responses().refuse(request, response, admission, permit)));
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

    /** Writes a response and sees to its end. */
    private interface Answer {
        void send() throws IOException;
    }

    private void answer(AsyncContext async, Answer answer) {
        boolean ended = false;
        try {
            if (!over) {
                answer.send();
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
        if (decided.compareAndSet(false, true)) {
            stopWaiting.run();
        }
    }

    private static void withdraw(CompletableFuture<Permit> turn) {
        if (!turn.cancel(false)) {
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

    /** A body is late, or an earlier filter has set a timeout of its own. That answers, or the container does. */
    @Override
    public void onTimeout(AsyncEvent event) {
        Upload late = upload;
        if (late != null) {
            fail(event.getAsyncContext(), late.tooSlow());
        }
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
