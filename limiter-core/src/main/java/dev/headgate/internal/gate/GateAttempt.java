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
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One attempt that has its permit, and what its task has said of the upstream.
 *
 * <p>Its slots are freed only once a pause that it started is in the store, or the next call would slip through.
 */
final class GateAttempt implements Gate.Attempt {
    /** Longer than a model takes to answer, so a stream of this age has most likely been forgotten. */
    private static final Duration LONG_OPEN = Duration.ofMinutes(10);

    final GateCallSettings settings;

    private final int number;
    private final DecidedPermit grant;
    private final VisiblePermit permit;
    private final AtomicBoolean ended = new AtomicBoolean();
    private final CompletableFuture<Boolean> aborted = new CompletableFuture<>();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final List<Obstacle> obstacles = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<?> pauseStored = CompletableFuture.completedFuture(null);
    private volatile OptionalInt status = OptionalInt.empty();
    private volatile String errorBody = "";
    private volatile Optional<Boolean> shouldRetry = Optional.empty();
    private volatile boolean keptOpen;
    private long pauseMicros;

    /** A failure after which the client cannot try again, and how to tell the application so. */
    private record Obstacle(Predicate<FailedAttempt> applies, Runnable explain) {}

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
        this.shouldRetry = status < FailedAttempt.FIRST_ERROR_STATUS ? Optional.empty() : shouldRetry(headers);
        pause(PauseHeaders.read(status, headers, settings.context.now()));
    }

    @Override
    public void answered(int status, Map<String, List<String>> headers, String body) {
        answered(status, headers);
        if (status >= FailedAttempt.FIRST_ERROR_STATUS) {
            errorBody(body);
        }
    }

    private static Optional<Boolean> shouldRetry(Map<String, List<String>> headers) {
        return headers.entrySet().stream()
                .filter(header -> "x-should-retry".equalsIgnoreCase(header.getKey()))
                .flatMap(header -> header.getValue().stream())
                .map(String::strip)
                .filter(value -> value.equals("true") || value.equals("false"))
                .map(Boolean::valueOf)
                .findFirst();
    }

    @Override
    public void pause(Duration length) {
        long micros = Math.min(GateCallSettings.micros(length), GateCallSettings.micros(settings.retry.maxPause()));
        if (micros > 0 && !settings.context.isClosed()) {
            if (micros < GateCallSettings.micros(length)) {
                settings.context.warnings.pauseCapped(settings.policy, length);
            }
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

    FailedAttempt failure(@Nullable Throwable thrown) {
        return new FailedAttempt(
                status,
                errorBody,
                Optional.ofNullable(thrown),
                shouldRetry,
                settings.retry.repeat(),
                settings.options.idempotent());
    }

    /** A pause that the headers asked for counts before one in the body. */
    void errorBody(String body) {
        errorBody = body;
        if (pauseMicros() == 0) {
            pause(PauseBodies.read(status.orElse(0), body));
        }
    }

    void forbidRetry(Predicate<FailedAttempt> after, Runnable explain) {
        obstacles.add(new Obstacle(after, explain));
    }

    /** For a failure that the gate would retry. If the client cannot, that is explained. */
    boolean canBeRepeated(FailedAttempt failure) {
        Optional<Obstacle> obstacle =
                obstacles.stream().filter(each -> each.applies.test(failure)).findFirst();
        obstacle.ifPresent(found -> found.explain.run());
        return obstacle.isEmpty();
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
        } else if (!released.isDone() && permit.charges().stream().anyMatch(Charge::isSlot)) {
            warnIfNeverClosed();
        }
    }

    private void warnIfNeverClosed() {
        GateContext context = settings.context;
        Duration age = LONG_OPEN.plus(settings.retry.deadline().orElse(Duration.ZERO));
        CompletableFuture<Boolean> old = context.sleep(GateCallSettings.micros(age));
        Futures.onSuccess(released, now -> old.complete(true));
        Futures.onSuccess(old, now -> {
            if (!released.isDone() && !context.isClosed()) {
                context.warnings.stillOpen(settings.policy, age);
            }
        });
    }

    /** For an attempt that is taken to have done no work. Its request stays charged, to keep retries at the pace. */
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
            released.complete(true);
            grant.refund();
        }

        @Override
        public void finish(int status) {
            released.complete(true);
            afterPause(() -> grant.finish(status));
        }

        @Override
        public void close() {
            released.complete(true);
            afterPause(() -> status.ifPresentOrElse(grant::finish, grant::close));
        }
    }
}
