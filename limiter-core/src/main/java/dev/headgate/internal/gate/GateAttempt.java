package dev.headgate.internal.gate;

import dev.headgate.Cost;
import dev.headgate.Gate;
import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.policy.Charge;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One attempt that has its permit, and what its task has said of the upstream.
 *
 * <p>Its slots are freed only once a pause that it started is in the store, or the next call would slip through.
 */
final class GateAttempt implements Gate.Attempt {
    final GateCallSettings settings;

    private final int number;
    private final DecidedPermit grant;
    private final VisiblePermit permit;
    private final AtomicBoolean ended = new AtomicBoolean();
    private final CompletableFuture<Boolean> aborted = new CompletableFuture<>();
    private volatile CompletableFuture<?> pauseStored = CompletableFuture.completedFuture(null);
    private volatile OptionalInt status = OptionalInt.empty();
    private volatile String errorBody = "";
    private volatile boolean keptOpen;
    private long pauseMicros;

    GateAttempt(GateCallSettings settings, int number, DecidedPermit grant) {
        this.settings = settings;
        this.number = number;
        this.grant = grant;
        this.permit = new VisiblePermit();
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public Permit permit() {
        return permit;
    }

    @Override
    public void answered(int status, Map<String, List<String>> headers) {
        this.status = OptionalInt.of(status);
        pause(PauseHeaders.read(status, headers, settings.context.now()));
    }

    @Override
    public void pause(Duration length) {
        long micros = Math.min(GateCallSettings.micros(length), GateCallSettings.micros(settings.retry.maxPause()));
        if (micros > 0 && !settings.context.isClosed()) {
            CompletableFuture<?> stored = settings.pause(micros);
            synchronized (this) {
                pauseMicros = Math.max(pauseMicros, micros);
                pauseStored = CompletableFuture.allOf(pauseStored, stored);
            }
        }
    }

    @Override
    public Permit keepOpen() {
        keptOpen = true;
        return permit;
    }

    OptionalInt status() {
        return status;
    }

    String errorBody() {
        return errorBody;
    }

    void errorBody(String body) {
        errorBody = body;
    }

    synchronized long pauseMicros() {
        return pauseMicros;
    }

    void afterPause(Runnable action) {
        Futures.onEnd(pauseStored, (stored, failure) -> action.run());
    }

    /** True for the first of the task's end, the timeout and the caller's giving up. */
    boolean end() {
        return ended.compareAndSet(false, true);
    }

    /** Adds a way to stop the attempt's work. It may run on the timer's thread, and after the work has ended. */
    void onAbort(Runnable stop) {
        Futures.onSuccess(aborted, now -> stop.run());
    }

    /** Nobody will get the attempt's result. */
    void abort() {
        aborted.complete(true);
        permit.close();
    }

    /** The caller is about to get the attempt's result. */
    void deliver() {
        if (!keptOpen) {
            permit.close();
        }
    }

    /** The upstream did no work, so only the request stays charged, which keeps retries at the permitted pace. */
    void chargeOnlyTheRequest() {
        Cost nothing = null;
        Set<String> named = new HashSet<>(Set.of(Units.REQUESTS));
        for (Charge charge : permit.charges()) {
            String unit = charge.limit().definition().unit();
            if (!charge.isSlot() && named.add(unit)) {
                nothing = nothing == null ? Cost.of(unit, 0) : nothing.and(unit, 0);
            }
        }
        if (nothing != null) {
            grant.settle(nothing);
        }
    }

    /** The grant as the application sees it. */
    private final class VisiblePermit extends DecidedPermit {
        VisiblePermit() {
            super(settings.limitsOf(grant), grant.outcome());
        }

        @Override
        public void settle(Cost actual) {
            grant.settle(actual);
        }

        @Override
        public void refund() {
            grant.refund();
        }

        @Override
        public void finish(int status) {
            afterPause(() -> grant.finish(status));
        }

        @Override
        public void close() {
            afterPause(() -> status.ifPresentOrElse(grant::finish, grant::close));
        }
    }
}
