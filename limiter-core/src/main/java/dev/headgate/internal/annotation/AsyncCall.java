package dev.headgate.internal.annotation;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.resolver.PendingPlan;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One run of a limited method that belongs to no thread: it is {@linkplain #ask() asked for} until it is decided, is
 * {@linkplain #start() started}, and {@linkplain #end() ends}.
 *
 * <p>It may end at any time and on any thread. If it has not started by then it never does, and is charged nothing.
 */
public final class AsyncCall {
    private enum State {
        WAITING,
        STARTED,
        ENDED
    }

    private final Limiter limiter;
    private final CallFrame frame;
    private final @Nullable RequiredCall due;
    private final AtomicReference<State> state = new AtomicReference<>(State.WAITING);
    private volatile @Nullable CompletableFuture<Permit> decision;

    /** The call is to a proxy if it has the limiter of one, and else to a woven method. */
    public AsyncCall(
            @Nullable CallContext around,
            AnnotatedLimits limits,
            @Nullable Object target,
            @Nullable Object[] arguments,
            @Nullable Limiter ofProxy) {
        CallFrame below = around == null ? null : around.frame();
        this.limiter = CallFrame.limiterAbove(below, ofProxy);
        this.frame = CallFrame.above(below, limits, target, arguments, limiter, ofProxy != null);
        this.due = frame.unpaid(limits.method());
    }

    /** Null once the call is decided or has ended, and until then what must complete before this is called again. */
    public @Nullable CompletableFuture<?> ask() {
        if (due == null || decision != null || state.get() == State.ENDED) {
            return null;
        }
        CompletableFuture<Permit> asked;
        try {
            asked = acquire(due);
        } catch (PendingPlan pending) {
            return pending.over();
        }
        decision = asked;
        if (state.get() == State.ENDED) {
            giveUp(asked);
        }
        return asked.isDone() ? null : asked.handle((permit, cancelled) -> true);
    }

    /** A servlet's thread waits for all but a turn, so that the method still finds the request's thread-locals. */
    private CompletableFuture<Permit> acquire(RequiredCall call) {
        CallScope scope = frame.scope();
        if (scope == null || !scope.isServedHere()) {
            return PendingPlan.insteadOfWaiting(() -> call.acquireAsync(limiter));
        }
        return call.mayWait() ? call.acquireAsync(limiter) : CompletableFuture.completedFuture(call.acquire(limiter));
    }

    /**
     * The context in which the method is to run, or null if the call has ended.
     *
     * @throws dev.headgate.RateLimitExceededException if it was refused
     */
    public @Nullable CallContext start() {
        if (!state.compareAndSet(State.WAITING, State.STARTED)) {
            return null;
        }
        CompletableFuture<Permit> decided = decision;
        if (decided != null) {
            frame.admit(decided.join());
        }
        return new CallContext(frame);
    }

    /** Leaves the permit of a call that has started to its request's response, if there is one within reach. */
    public void endWithResponse() {
        CompletableFuture<Permit> decided = decision;
        CallScope scope = frame.scope();
        if (decided != null && scope != null && scope.keep(decided.join())) {
            state.set(State.ENDED);
        }
    }

    /** Closes the permit, or gives up the call's place. Ending again does nothing. */
    public void end() {
        State before = state.getAndSet(State.ENDED);
        CompletableFuture<Permit> asked = decision;
        if (asked != null && before == State.STARTED) {
            asked.join().close();
        } else if (asked != null && before == State.WAITING) {
            giveUp(asked);
        }
    }

    private static void giveUp(CompletableFuture<Permit> asked) {
        if (!asked.cancel(false) && !asked.isCompletedExceptionally()) {
            asked.join().refund();
        }
    }
}
