package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Operation;
import dev.headgate.internal.store.StoreStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Amounts that could not be brought to Redis, by limit.
 *
 * <p>Every amount is in the totals at once, and in the log within a minute. Reporting writes nothing until the store is
 * closed, so it can be done under a lock.
 */
final class Losses {
    enum Reason {
        NO_ROOM("too much was waiting for Redis"),
        NO_REPLY("no reply came, so Redis may have it after all"),
        NO_RECEIPT("the reply that said where the charge went was lost"),
        FOREIGN("its key holds a foreign value"),
        CLOSED("the limiter was closed"),
        /** No loss: the window that it belongs to is over. */
        ENDED("");

        private final String words;

        Reason(String words) {
            this.words = words;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Losses.class);
    private static final long GATHER_MICROS = 1_000_000;
    private static final long LOG_EVERY_MICROS = 60_000_000;
    private static final int MAX_LIMITS = 1_000;

    private record Subject(String limit, Reason reason) {}

    private final Ticker ticker;
    private final Map<String, StoreStatus.Loss> totals = new TreeMap<>();
    private final Map<Subject, StoreStatus.Loss> unlogged = new LinkedHashMap<>();
    private long quietUntilMicros = Long.MIN_VALUE;
    private boolean closed;

    Losses(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Reports the amount of a charge or refund, if it is one that a caller pays for. */
    void report(Step step, Reason reason) {
        boolean refund = step.operation() == Operation.REFUND || step.operation() == Operation.GRANT;
        report(step, refund ? 0 : step.amount(), refund ? step.amount() : 0, reason);
    }

    void report(Step on, long uncharged, long unrefunded, Reason reason) {
        if (!on.isBilled() || reason == Reason.ENDED || (uncharged == 0 && unrefunded == 0)) {
            return;
        }
        synchronized (this) {
            String series = on.meter().series();
            String limit = totals.size() < MAX_LIMITS || totals.containsKey(series) ? series : "other limits";
            StoreStatus.Loss loss = new StoreStatus.Loss(limit, 1, uncharged, unrefunded);
            if (unlogged.isEmpty() && !closed) {
                long now = ticker.micros();
                ticker.schedule(Math.max(now + GATHER_MICROS, quietUntilMicros) - now, this::log);
            }
            totals.merge(limit, loss, StoreStatus.Loss::plus);
            unlogged.merge(new Subject(limit, reason), loss, StoreStatus.Loss::plus);
            if (!closed) {
                return;
            }
        }
        log();
    }

    synchronized List<StoreStatus.Loss> totals() {
        return List.copyOf(totals.values());
    }

    private void log() {
        Map<Subject, StoreStatus.Loss> subjects;
        synchronized (this) {
            subjects = new LinkedHashMap<>(unlogged);
            unlogged.clear();
            quietUntilMicros = ticker.micros() + LOG_EVERY_MICROS;
        }
        subjects.forEach((subject, loss) -> LOG.warn(
                "Usage under {} could not be brought to Redis: {} not charged and {} not refunded (money is in"
                        + " millionths), in {} amounts. Cause: {}",
                subject.limit(),
                loss.uncharged(),
                loss.unrefunded(),
                loss.count(),
                subject.reason().words));
    }

    /** No timer runs after this, so each later amount is logged as it comes. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        log();
    }
}
