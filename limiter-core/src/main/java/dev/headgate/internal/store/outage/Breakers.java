package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A {@link CircuitBreaker} for each shard that has failed lately, and the probes that close them.
 *
 * <p>The failure of a request that spans shards does not say whose it is. Each of them is then probed, and only a probe
 * that fails counts against its shard.
 */
final class Breakers {
    static final long PROBE_MICROS = 250_000;
    private static final Meter ANYWHERE =
            Meter.of("probe", Meter.Kind.BUCKET, 1, 1_000_000).build();
    private static final int KEYS_SEARCHED_FOR_SHARDS = 512;

    private static final Logger LOG = LoggerFactory.getLogger(Breakers.class);

    private final Ticker ticker;
    private final Function<Step, String> shardOf;
    private final Function<Step, CompletableFuture<@Nullable RemoteFailure>> probe;
    private final Map<String, CircuitBreaker> shards = new ConcurrentHashMap<>();
    private final LogThrottle setUpErrors;
    private final LogThrottle singleFailures;
    private volatile Runnable onRecovery = () -> {};
    private volatile Consumer<@Nullable String> onChange = cause -> {};
    private volatile boolean stopped;

    /** The probe gives null if Redis took a write near a step in good time. */
    Breakers(
            Ticker ticker,
            Function<Step, String> shardOf,
            Function<Step, CompletableFuture<@Nullable RemoteFailure>> probe) {
        this.ticker = ticker;
        this.shardOf = shardOf;
        this.probe = probe;
        this.setUpErrors = new LogThrottle(ticker);
        this.singleFailures = new LogThrottle(ticker);
    }

    void onRecovery(Runnable task) {
        onRecovery = task;
    }

    /** The listener also hears of an outage that is under way. */
    synchronized void onChange(Consumer<@Nullable String> listener) {
        onChange = listener;
        if (outage() != null) {
            changed();
        }
    }

    /** One at a time, so that the last that a listener hears is what holds. */
    private synchronized void changed() {
        onChange.accept(outage());
    }

    /** Probes every shard, for a node that may be too idle to have noticed an outage. A failure counts as a call's does. */
    CompletableFuture<@Nullable String> probeAll() {
        Map<String, Step> nearEach = new HashMap<>();
        for (int i = 0; i < KEYS_SEARCHED_FOR_SHARDS && !nearEach.containsKey(""); i++) {
            Step near = Step.peek(ANYWHERE, Integer.toString(i));
            nearEach.putIfAbsent(shardOf.apply(near), near);
        }
        long sentMicros = ticker.micros();
        CompletableFuture<@Nullable String> cause = CompletableFuture.completedFuture(null);
        for (Step near : nearEach.values()) {
            cause = cause.thenCombine(probe.apply(near), (earlier, failure) -> {
                if (failure == null || isOfOneCall(failure)) {
                    return earlier;
                }
                count(breakerOf(near), sentMicros, failure);
                return breakerOf(near).describe(String.valueOf(failure.getMessage()));
            });
        }
        return cause;
    }

    boolean isOpen(Step step) {
        CircuitBreaker breaker = shards.isEmpty() ? null : shards.get(shardOf.apply(step));
        if (breaker == null || !breaker.isOpen()) {
            return false;
        }
        // The step that opened it may since have moved to another shard.
        breaker.near = step;
        return true;
    }

    /** Why breakers are open, or null if none is. */
    @Nullable
    String outage() {
        List<String> causes = shards.values().stream()
                .filter(CircuitBreaker::isOpen)
                .map(CircuitBreaker::lastCause)
                .sorted()
                .toList();
        return causes.isEmpty() ? null : String.join("; ", causes);
    }

    void succeeded(List<Step> steps, Outcome outcome) {
        if (shards.isEmpty()) {
            return;
        }
        for (int i = 0; i < steps.size(); i++) {
            CircuitBreaker breaker = shards.get(shardOf.apply(steps.get(i)));
            if (breaker != null && outcome.readings().get(i).known() && breaker.succeeded()) {
                warnOfSingleFailure(breaker.lastCause());
            }
        }
        shards.values().removeIf(CircuitBreaker::isAtRest);
    }

    void failed(List<Step> steps, long sentMicros, RemoteFailure failure) {
        if (stopped) {
            return;
        }
        if (isOfOneCall(failure)) {
            warnOfSingleFailure(String.valueOf(failure.getMessage()));
            return;
        }
        Set<CircuitBreaker> suspects = new LinkedHashSet<>();
        steps.forEach(step -> suspects.add(breakerOf(step)));
        for (CircuitBreaker breaker : suspects) {
            if (suspects.size() == 1) {
                count(breaker, sentMicros, failure);
            } else if (!breaker.isOpen() && breaker.underTest.compareAndSet(false, true)) {
                test(breaker, failure);
            }
        }
    }

    private static boolean isOfOneCall(RemoteFailure failure) {
        return failure.kind() == RemoteFailure.Kind.FOREIGN || failure.kind() == RemoteFailure.Kind.BACKLOG;
    }

    private CircuitBreaker breakerOf(Step step) {
        CircuitBreaker breaker =
                shards.computeIfAbsent(shardOf.apply(step), shard -> new CircuitBreaker(shard, step, ticker));
        breaker.near = step;
        return breaker;
    }

    private void test(CircuitBreaker breaker, RemoteFailure ofRequest) {
        long sentMicros = ticker.micros();
        Futures.<@Nullable RemoteFailure>onEnd(probe.apply(breaker.near), (failure, thrown) -> {
            breaker.underTest.set(false);
            if (failure != null && !isOfOneCall(failure)) {
                count(breaker, sentMicros, failure);
            } else if (!reportIfRejected(ofRequest, breaker)) {
                warnOfSingleFailure(String.valueOf(ofRequest.getMessage()));
            }
        });
    }

    private void count(CircuitBreaker breaker, long sentMicros, RemoteFailure failure) {
        if (stopped || breaker.predates(sentMicros)) {
            return;
        }
        boolean opened = breaker.failed(sentMicros, failure);
        reportIfRejected(failure, breaker);
        if (opened) {
            changed();
            probeLater(breaker);
        }
    }

    void openAtStart() {
        Step anywhere = Step.peek(ANYWHERE, "");
        // Until the shards are known they share the empty name, so this holds for all of them.
        CircuitBreaker all = shards.computeIfAbsent("", shard -> new CircuitBreaker(shard, anywhere, ticker));
        count(all, ticker.micros(), new RemoteFailure(RemoteFailure.Kind.UNAVAILABLE, "no answer at start-up", true));
    }

    /** Logs a failure that somebody must mend, and says whether it is one. */
    private boolean reportIfRejected(RemoteFailure failure, CircuitBreaker breaker) {
        boolean rejected = failure.kind() == RemoteFailure.Kind.REJECTED;
        if (rejected && setUpErrors.isDue()) {
            LOG.error(
                    "The Redis set-up is wrong, and limits are not shared until it is mended: {}",
                    breaker.describe(String.valueOf(failure.getMessage())));
            breaker.announce();
        }
        return rejected;
    }

    private void warnOfSingleFailure(String cause) {
        if (singleFailures.isDue()) {
            LOG.warn("A call to Redis failed, and on-outage decided it (logged once a minute at most): {}", cause);
        }
    }

    private void probeLater(CircuitBreaker breaker) {
        ticker.schedule(PROBE_MICROS, () -> {
            if (!stopped) {
                Futures.<@Nullable RemoteFailure>onEnd(probe.apply(breaker.near), (failure, thrown) -> {
                    if (failure == null) {
                        breaker.close();
                        changed();
                        onRecovery.run();
                    } else {
                        reportIfRejected(failure, breaker);
                        probeLater(breaker);
                    }
                });
            }
        });
    }

    void stop() {
        stopped = true;
    }
}
