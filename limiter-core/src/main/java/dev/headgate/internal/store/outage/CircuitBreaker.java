package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says whether one shard is in an outage, and logs its beginning and end.
 *
 * <p>It opens when several calls in a row have failed, and only a probe closes it. Calls that were on their way together
 * fail as one, since a single pause of this JVM makes all of them late. One refused write is enough: a full or read-only
 * Redis still answers calls that write nothing, and each such answer would end the run of failures.
 */
final class CircuitBreaker {
    static final int FAILURES_TO_OPEN = 3;

    private static final Logger LOG = LoggerFactory.getLogger(CircuitBreaker.class);
    private static final long FORGET_MICROS = 60_000_000;

    private final String shard;
    private final Ticker ticker;
    private final AtomicInteger failuresInARow = new AtomicInteger();
    private final AtomicLong countedMicros = new AtomicLong(Long.MIN_VALUE);
    private final AtomicBoolean open = new AtomicBoolean();
    private final long createdMicros;
    private volatile String lastCause = "";
    private volatile long changedMicros = Long.MIN_VALUE;
    private volatile boolean announced;

    /** The last step that was meant for this shard, near which probes go. */
    volatile Step near;

    /** Whether a probe is on its way to find out if a failure was this shard's. */
    final AtomicBoolean underTest = new AtomicBoolean();

    CircuitBreaker(String shard, Step near, Ticker ticker) {
        this.shard = shard;
        this.near = near;
        this.ticker = ticker;
        this.createdMicros = ticker.micros();
    }

    boolean isOpen() {
        return open.get();
    }

    /** Whether it is closed, and nothing has happened for so long that a new one would do as well. */
    boolean isAtRest() {
        long last = Math.max(createdMicros, Math.max(changedMicros, countedMicros.get()));
        return !isOpen() && ticker.micros() - last > FORGET_MICROS;
    }

    String describe(String cause) {
        return shard.isEmpty() ? cause : "shard " + shard + ": " + cause;
    }

    String lastCause() {
        return lastCause;
    }

    /** Returns whether this ends a run of failures that did not open it. */
    boolean succeeded() {
        return failuresInARow.get() > 0 && failuresInARow.getAndSet(0) > 0 && !isOpen();
    }

    /** Whether a call was sent before the last outage began or ended, so that its failure is no news. */
    boolean predates(long sentMicros) {
        return sentMicros < changedMicros;
    }

    /** Returns whether this failure opens it. */
    boolean failed(long sentMicros, RemoteFailure failure) {
        lastCause = describe(String.valueOf(failure.getMessage()));
        if (!(failure.writeRefused() || isOneTooMany(sentMicros)) || !open.compareAndSet(false, true)) {
            return false;
        }
        changedMicros = ticker.micros();
        // A command that is turned down while probes pass opens it again and again, and has a paced log of its own.
        announced = failure.kind() != RemoteFailure.Kind.REJECTED;
        if (announced) {
            LOG.warn("A Redis outage has begun, and each policy's on-outage decides until it ends: {}", lastCause);
        }
        return true;
    }

    /** Counts a failure, unless its call was on its way when the last was counted. */
    private boolean isOneTooMany(long sentMicros) {
        long counted = countedMicros.get();
        return sentMicros >= counted
                && countedMicros.compareAndSet(counted, ticker.micros())
                && failuresInARow.incrementAndGet() >= FAILURES_TO_OPEN;
    }

    /** The outage has been logged elsewhere, so its end is to be logged too. */
    void announce() {
        announced = true;
    }

    void close() {
        long now = ticker.micros();
        if (announced) {
            LOG.info(
                    "The Redis outage{} has ended after {} ms, and limits are shared again",
                    shard.isEmpty() ? "" : " of shard " + shard,
                    (now - changedMicros) / 1000);
        }
        announced = false;
        changedMicros = now;
        failuresInARow.set(0);
        open.set(false);
    }
}
