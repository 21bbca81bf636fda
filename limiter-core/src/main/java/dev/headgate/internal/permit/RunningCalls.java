package dev.headgate.internal.permit;

import dev.headgate.internal.store.Reservations;
import dev.headgate.internal.text.WaitText;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the calls that may still be settled or refunded, so that shutdown can wait for them.
 *
 * <p>It holds no permit, since some programs never close theirs. Calls are counted by the minute in which they began, and
 * forgotten when a reservation would be.
 */
final class RunningCalls {
    private static final Logger LOG = LoggerFactory.getLogger(RunningCalls.class);
    private static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long SETTLES_WITHIN_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int MINUTES = (int) TimeUnit.MICROSECONDS.toMinutes(Reservations.LIFE_MICROS);

    private final AtomicReferenceArray<Minute> minutes = new AtomicReferenceArray<>(MINUTES);
    private volatile long settledByNanos = System.nanoTime();

    /** The calls that began in one minute. */
    final class Minute {
        private final long number;
        private final AtomicInteger running = new AtomicInteger();

        private Minute(long number) {
            this.number = number;
        }

        /** Each call that began ends once. One that is closed unsettled gets a moment more to be settled. */
        void end(boolean maySettleYet) {
            if (maySettleYet) {
                settledByNanos = System.nanoTime() + SETTLES_WITHIN_NANOS;
            }
            running.decrementAndGet();
        }
    }

    Minute begin() {
        long now = Math.floorDiv(System.nanoTime(), MINUTE_NANOS);
        int place = Math.floorMod(now, MINUTES);
        Minute minute = minutes.get(place);
        if (minute == null || minute.number != now) {
            minute = minutes.updateAndGet(
                    place, known -> known != null && known.number == now ? known : new Minute(now));
        }
        minute.running.incrementAndGet();
        return minute;
    }

    /** Waits in real time until none is left, the time is up or the thread is interrupted. */
    void await(Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        if (count() > 0 && !timeout.isZero()) {
            LOG.info(
                    "Waiting up to {} for {} running call(s) to be settled or closed",
                    WaitText.inWords(timeout),
                    count());
        }
        while ((count() > 0 || System.nanoTime() - settledByNanos < 0)
                && System.nanoTime() - deadline < 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        if (count() > 0) {
            LOG.warn(
                    "Closing with {} permit(s) neither settled nor closed, whose estimates stay charged. Close each permit when its call ends, or raise local.shutdown-timeout",
                    count());
        }
    }

    private int count() {
        long oldest = Math.floorDiv(System.nanoTime(), MINUTE_NANOS) - MINUTES;
        return IntStream.range(0, MINUTES)
                .mapToObj(minutes::get)
                .filter(minute -> minute != null && minute.number > oldest)
                .mapToInt(minute -> minute.running.get())
                .sum();
    }
}
