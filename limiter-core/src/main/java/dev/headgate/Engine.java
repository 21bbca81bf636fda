package dev.headgate;

import dev.headgate.internal.store.Futures;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.SystemTicker;
import dev.headgate.internal.store.Ticker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of one {@link Limiter}, put together, and the way of a call through them. */
final class Engine {
    private static final Logger LOG = LoggerFactory.getLogger(Limiter.class);
    private static final Duration LONGEST_WAIT = Duration.ofDays(366);

    private final SystemTicker timer = new SystemTicker("headgate-timer");
    private final LastingTicker gateTimer = new LastingTicker(timer);
    private final SystemTicker fileTimer = new SystemTicker("headgate-rules");
    private final WorkerPool lookups = new WorkerPool("headgate-plans", 8, 1_000);
    private final WorkerPool callbacks = new WorkerPool("headgate-callbacks", 8, Integer.MAX_VALUE);
    private final Map<String, PlanCache> planCaches = new HashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final boolean manual;
    private final Listeners listeners;
    private final Alerts alerts;
    private final Ticker ticker;
    private final Observers observers;
    private final EngineConsole console;
    private final PermitIssuer issuer;
    private final WaitQueues waitQueues;
    private final FastPaths fastPaths;
    private final AccountOperations accounts;
    private final GateContext context;
    private final @Nullable RulesWatcher watcher;
    private volatile CompiledRules rules;

    Engine(Setup setup) {
        Path file = setup.watchedFile();
        watcher = file == null ? null : new RulesWatcher(file, setup::rules);
        Rules definition = setup.rules();
        LongSupplier clock = Clocks.of(setup.timeSource);
        setup.planResolvers.forEach(
                (name, resolver) -> planCaches.put(name, new PlanCache(name, resolver, lookups, clock)));
        rules = new CompiledRules(definition, new SourceExtractor(setup.resolvers, planCaches));

        // Redis keeps its own time, so only counters in this JVM can be waited for on a manual clock.
        boolean shared = Stores.isShared(definition.redis(), setup.redissonClient);
        ticker = !shared && setup.timeSource instanceof ManualTimeSource time ? time.ticker() : timer;
        manual = !ticker.equals(timer);
        Store store = Stores.open(definition, setup.redissonClient, timer, clock);
        listeners = new Listeners(setup.listeners);
        alerts = new Alerts(store, clock, listeners, () -> rules.definition().webhook());

        observers = new Observers(this, store, ticker);
        issuer = new PermitIssuer(store, alerts, observers, ticker);
        waitQueues = new WaitQueues(issuer, ticker, shared, definition.maxWaiting());
        accounts = new AccountOperations(issuer);
        context = new GateContext(
                this,
                issuer,
                listeners,
                manual ? ticker : gateTimer,
                clock,
                manual ? Runnable::run : callbackExecutor());
        issuer.onFreed(waitQueues::wake);
        fastPaths = new FastPaths(store, issuer, waitQueues, observers);
        console = new EngineConsole(this, store, issuer, waitQueues, clock);
        if (watcher != null) {
            watcher.start(fileTimer, this::reload);
        }
    }

    private void reload(Rules changed) {
        Rules before = rules.definition();
        rules = rules.next(changed);
        console.noteReload();
        if (!changed.redis().equals(before.redis())
                || !changed.maxKeys().equals(before.maxKeys())
                || changed.maxWaiting() != before.maxWaiting()) {
            LOG.warn("The changes under \"redis\" and \"local\" take effect at the next start");
        }
    }

    CompiledRules rules() {
        return rules;
    }

    /** The rules for a call. */
    CompiledRules open() {
        if (closed.get()) {
            throw new IllegalStateException("the limiter is closed");
        }
        return rules;
    }

    AccountOperations accounts() {
        return accounts;
    }

    Observers observers() {
        return observers;
    }

    EngineConsole console() {
        return console;
    }

    @Nullable
    String reloadError() {
        return watcher == null ? null : watcher.error();
    }

    int queued(String policy) {
        return waitQueues.length(policy);
    }

    GateContext context() {
        return context;
    }

    Permit tryAcquire(List<Call.Part> parts) {
        Permit fast = fastPaths.take(open(), parts);
        return fast != null ? fast : decide(ResolvedCall.of(open(), parts));
    }

    Permit tryAcquire(String policy, String key) {
        Permit fast = fastPaths.take(open(), policy, key);
        return fast != null ? fast : decide(ResolvedCall.of(open(), List.of(Call.Part.of(policy, key, Cost.NONE))));
    }

    private Permit decide(ResolvedCall resolved) {
        DecidedPermit refusal = waitQueues.refusalBehindQueue(resolved);
        DecidedPermit decided = refusal != null
                ? refusal
                : issuer.conclude(resolved, issuer.ask(resolved.charges()).join());
        return observers.decided(resolved, decided);
    }

    Permit acquire(Call call, @Nullable Duration maxWait) throws InterruptedException {
        Permit fast = maxWait == null ? fastPaths.take(open(), call.parts()) : null;
        if (fast != null) {
            return fast;
        }
        ResolvedCall resolved = ResolvedCall.of(open(), call.parts());
        if (maxWait == null && !resolved.mayWait()) {
            return decide(resolved);
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        CompletableFuture<Permit> result = enter(resolved, maxWait);
        try {
            return result.get();
        } catch (InterruptedException e) {
            if (!result.cancel(false)) {
                result.join().refund();
            }
            throw e;
        } catch (ExecutionException e) {
            throw new AssertionError("a wait ends in a permit", e);
        }
    }

    CompletableFuture<Permit> acquireAsync(Call call, @Nullable Duration maxWait) {
        CompletableFuture<Permit> inner = enter(ResolvedCall.of(open(), call.parts()), maxWait);
        if (inner.isDone() || manual) {
            return inner;
        }
        // What the application chains to the result must not run on the timer's thread, or on one of Redisson's.
        CompletableFuture<Permit> result = new CompletableFuture<>();
        Futures.onEnd(result, (told, cancelled) -> inner.cancel(false));
        inner.thenAcceptAsync(
                        permit -> {
                            if (!result.complete(permit)) {
                                permit.refund();
                            }
                        },
                        callbackExecutor())
                .exceptionally(cancelled -> null);
        return result;
    }

    private Executor callbackExecutor() {
        return task -> {
            try {
                callbacks.execute(task);
            } catch (RejectedExecutionException afterClose) {
                task.run();
            }
        };
    }

    CompletableFuture<Permit> enter(ResolvedCall resolved, @Nullable Duration maxWait) {
        if (maxWait != null && maxWait.isNegative()) {
            throw new IllegalArgumentException("the longest wait cannot be negative: " + maxWait);
        }
        Duration wait =
                maxWait == null ? resolved.maxWait() : maxWait.compareTo(LONGEST_WAIT) < 0 ? maxWait : LONGEST_WAIT;
        boolean observed = observers.any();
        long entered = observed ? ticker.micros() : 0;
        CompletableFuture<Permit> result =
                waitQueues.enter(resolved, TimeUnit.MICROSECONDS.convert(wait), maxWait != null);
        if (observed) {
            observers.follow(resolved, entered, !wait.isZero() || resolved.mayWait(), result);
        }
        return result;
    }

    void forgetPlan(String key) {
        planCaches.values().forEach(cache -> cache.forget(key));
    }

    void close() {
        if (closed.compareAndSet(false, true)) {
            fileTimer.close();
            context.close();
            gateTimer.handOver();
            waitQueues.close();
            issuer.close();
            timer.close();
            alerts.close();
            listeners.close();
            callbacks.finish();
            lookups.close();
        }
    }
}
