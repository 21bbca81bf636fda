package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says whether this node is in an outage, and writes the log of it.
 *
 * <p>It opens when several calls in a row have failed, and only a probe closes it. Probes go near the last step that
 * failed, so on a Cluster the node stays in the outage until the shard that failed is back.
 *
 * <p>Calls that were on their way together fail as one, since a single pause of this JVM makes all of them late.
 *
 * <p>One refused write is enough. A full or read-only Redis still answers calls that write nothing, and each such answer
 * would end the run of failures and start the {@link FallbackLimiter} again from a count that has stopped moving.
 */
final class CircuitBreaker {
    static final int FAILURES_TO_OPEN = 3;
    static final long PROBE_MICROS = 250_000;

    private static final Logger LOG = LoggerFactory.getLogger(CircuitBreaker.class);

    private final Ticker ticker;
    private final Function<Step, CompletableFuture<Boolean>> probe;
    private final LogThrottle setUpErrors;
    private final LogThrottle singleFailures;
    private final AtomicInteger failuresInARow = new AtomicInteger();
    private final AtomicLong countedMicros = new AtomicLong(Long.MIN_VALUE);
    private final AtomicBoolean open = new AtomicBoolean();
    private volatile Runnable onRecovery = () -> {};
    private volatile String lastCause = "";
    private volatile long changedMicros = Long.MIN_VALUE;
    private volatile boolean announced;
    private volatile boolean stopped;

    /** The probe says whether Redis took a write near a step in good time. */
    CircuitBreaker(Ticker ticker, Function<Step, CompletableFuture<Boolean>> probe) {
        this.ticker = ticker;
        this.probe = probe;
        this.setUpErrors = new LogThrottle(ticker);
        this.singleFailures = new LogThrottle(ticker);
    }

    void onRecovery(Runnable task) {
        onRecovery = task;
    }

    boolean isOpen() {
        return open.get();
    }

    /** Why it is open, or null if it is closed. */
    @Nullable
    String outage() {
        return isOpen() ? lastCause : null;
    }

    void succeeded() {
        if (failuresInARow.get() > 0 && failuresInARow.getAndSet(0) > 0 && !isOpen()) {
            warnOfSingleFailure(lastCause);
        }
    }

    void failed(Step near, long sentMicros, RemoteFailure failure) {
        String cause = String.valueOf(failure.getMessage());
        if (stopped || sentMicros < changedMicros) {
            return;
        }
        if (failure.kind() == RemoteFailure.Kind.FOREIGN || failure.kind() == RemoteFailure.Kind.BACKLOG) {
            warnOfSingleFailure(cause);
            return;
        }
        lastCause = cause;
        boolean logged = reportIfRejected(failure);
        if ((failure.writeRefused() || isOneTooMany(sentMicros)) && open.compareAndSet(false, true)) {
            // A command that is turned down while probes pass opens the breaker again and again, so that is paced.
            announced = logged;
            begin(near, failure.kind() == RemoteFailure.Kind.REJECTED ? null : cause);
        }
    }

    /** Counts a failure, unless its call was on its way when the last was counted. */
    private boolean isOneTooMany(long sentMicros) {
        long counted = countedMicros.get();
        return sentMicros >= counted
                && countedMicros.compareAndSet(counted, ticker.micros())
                && failuresInARow.incrementAndGet() >= FAILURES_TO_OPEN;
    }

    void openAtStart() {
        lastCause = "no answer at start-up";
        open.set(true);
        begin(Step.peek(Meter.of("probe", Meter.Kind.BUCKET, 1, 1_000_000).build(), ""), lastCause);
    }

    /** Logs a failure that somebody must mend, and says whether it wrote a line. */
    boolean reportIfRejected(RemoteFailure failure) {
        if (failure.kind() != RemoteFailure.Kind.REJECTED || !setUpErrors.isDue()) {
            return false;
        }
        LOG.error("The Redis set-up is wrong, and limits are not shared until it is mended: {}", failure.getMessage());
        announced = true;
        return true;
    }

    private void warnOfSingleFailure(String cause) {
        if (singleFailures.isDue()) {
            LOG.warn("A call to Redis failed, and on-outage decided it (logged once a minute at most): {}", cause);
        }
    }

    private void begin(Step near, @Nullable String cause) {
        changedMicros = ticker.micros();
        if (cause != null) {
            announced = true;
            LOG.warn("A Redis outage has begun, and each policy's on-outage decides until it ends: {}", cause);
        }
        probeLater(near);
    }

    private void probeLater(Step near) {
        ticker.schedule(PROBE_MICROS, () -> {
            if (!stopped) {
                Futures.onSuccess(probe.apply(near), answered -> {
                    if (answered) {
                        end();
                    } else {
                        probeLater(near);
                    }
                });
            }
        });
    }

    private void end() {
        long now = ticker.micros();
        if (announced) {
            LOG.info(
                    "The Redis outage has ended after {} ms, and limits are shared again",
                    (now - changedMicros) / 1000);
        }
        announced = false;
        changedMicros = now;
        failuresInARow.set(0);
        open.set(false);
        onRecovery.run();
    }

    void stop() {
        stopped = true;
    }
}
