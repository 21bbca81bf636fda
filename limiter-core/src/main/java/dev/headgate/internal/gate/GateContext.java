package dev.headgate.internal.gate;

import dev.headgate.LimiterListener;
import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Clocks;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What all of one limiter's gates share: the way to a permit, pauses, time and listeners. */
public final class GateContext {
    final GateWarnings warnings = new GateWarnings();

    private final PermitSource permits;
    private final PermitIssuer issuer;
    private final Consumer<Consumer<LimiterListener>> listeners;
    private final Ticker ticker;
    private final LongSupplier clock;
    private final Executor executor;
    private final Set<Runnable> sleepers = ConcurrentHashMap.newKeySet();
    private final Map<String, Integer> running = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public GateContext(
            PermitSource permits,
            PermitIssuer issuer,
            Consumer<Consumer<LimiterListener>> listeners,
            Ticker ticker,
            LongSupplier clock,
            Executor executor) {
        this.permits = permits;
        this.issuer = issuer;
        this.listeners = listeners;
        this.ticker = ticker;
        this.clock = clock;
        this.executor = executor;
    }

    CompletableFuture<Permit> enter(ResolvedCall resolved, @Nullable Duration maxWait) {
        return permits.enter(resolved, maxWait);
    }

    /** Puts a key's pause into debt. The result completes once other calls would see that. */
    CompletableFuture<?> pause(Charge pause, long millis) {
        tell(listener -> listener.onPause(pause.limit().policy().name(), Duration.ofMillis(millis)));
        Step raise = Step.raise(pause.step().meter(), pause.step().key(), millis);
        return issuer.adjust(List.of(pause.with(raise)));
    }

    /** Completes after a time, or as soon as the limiter is closed. */
    CompletableFuture<Boolean> sleep(long micros) {
        CompletableFuture<Boolean> awake = new CompletableFuture<>();
        Runnable wake = () -> awake.complete(true);
        sleepers.add(wake);
        Ticker.Scheduled timer = ticker.schedule(micros, wake);
        Futures.onEnd(awake, (woken, cancelled) -> {
            sleepers.remove(wake);
            timer.cancel();
        });
        if (closed) {
            wake.run();
        }
        return awake;
    }

    void tell(Consumer<LimiterListener> event) {
        listeners.accept(event);
    }

    /** Notes that an attempt's task has begun (1) or ended (-1). */
    void countRunning(String policy, int change) {
        running.merge(policy, change, (before, more) -> before + more == 0 ? null : before + more);
    }

    public Map<String, Integer> running() {
        return Map.copyOf(running);
    }

    int running(String policy) {
        return running.getOrDefault(policy, 0);
    }

    int queued(String policy) {
        return permits.queued(policy);
    }

    Ticker ticker() {
        return ticker;
    }

    Instant now() {
        return Clocks.instant(clock.getAsLong());
    }

    /** Where the application's code may run, which it must not on the timer's thread or on one of Redisson's. */
    Executor executor() {
        return executor;
    }

    boolean isBilling() {
        return issuer.billing().isOn();
    }

    boolean isClosed() {
        return closed;
    }

    public void close() {
        closed = true;
        sleepers.forEach(Runnable::run);
    }
}
