package dev.headgate.servlet.internal.response;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops one body as it arrives, and then completes its request.
 *
 * <p>It ends exactly once: at the body's end, on an error, or at a bound. A check is always scheduled until then, so it
 * ends even if the container never calls again.
 */
final class Discard implements ReadListener {
    private static final Logger LOG = LoggerFactory.getLogger(Discard.class);
    private static final int BUFFER_BYTES = 8192;

    /** A chunk's header alone makes an empty read. A stream that is always ready and empty must not hold the thread. */
    private static final int MAX_EMPTY_READS = 1_000;

    /** A client that has not been asked for its body will most likely send none. */
    private static final long UNASKED_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How much is read, for how long, and how often the client must have sent more. */
    record Bounds(long bytes, Duration time, Duration silence) {}

    private final AsyncContext async;
    private final ServletInputStream body;
    private final Bounds bounds;
    private final ScheduledExecutorService timer;
    private final Runnable whenOver;
    private final long deadlineNanos;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final AtomicLong dropped = new AtomicLong();
    private final AtomicBoolean over = new AtomicBoolean();
    private volatile @Nullable Future<?> nextCheck;

    Discard(
            AsyncContext async,
            ServletInputStream body,
            Bounds bounds,
            ScheduledExecutorService timer,
            Runnable whenOver) {
        this.async = async;
        this.body = body;
        this.bounds = bounds;
        this.timer = timer;
        this.whenOver = whenOver;
        this.deadlineNanos = System.nanoTime() + bounds.time().toNanos();
    }

    void begin(boolean waitsToBeAsked) {
        checkIn(waitsToBeAsked ? UNASKED_NANOS : bounds.silence().toNanos());
        try {
            body.setReadListener(this);
        } catch (RuntimeException e) {
            onError(e);
        }
    }

    private void checkIn(long nanos) {
        long before = dropped.get();
        Future<?> check = timer.schedule(
                () -> check(before), Math.min(nanos, deadlineNanos - System.nanoTime()), TimeUnit.NANOSECONDS);
        nextCheck = check;
        if (over.get()) {
            check.cancel(false);
        }
    }

    private void check(long droppedBefore) {
        if (dropped.get() == droppedBefore || System.nanoTime() - deadlineNanos >= 0) {
            end();
        } else {
            checkIn(bounds.silence().toNanos());
        }
    }

    @Override
    public void onDataAvailable() {
        try {
            int emptyReads = 0;
            while (!over.get() && body.isReady()) {
                int count = body.read(buffer);
                emptyReads = count == 0 ? emptyReads + 1 : 0;
                if (count < 0 || emptyReads > MAX_EMPTY_READS || dropped.addAndGet(count) > bounds.bytes()) {
                    end();
                }
            }
        } catch (IOException | RuntimeException e) {
            onError(e);
        }
    }

    @Override
    public void onAllDataRead() {
        end();
    }

    @Override
    public void onError(Throwable thrown) {
        LOG.debug("The body of a refused request could not be read to its end", thrown);
        end();
    }

    private void end() {
        if (!over.compareAndSet(false, true)) {
            return;
        }
        Future<?> check = nextCheck;
        if (check != null) {
            check.cancel(false);
        }
        whenOver.run();
        try {
            async.complete();
        } catch (RuntimeException e) {
            LOG.debug("A refused request ended before its body did", e);
        }
    }
}
