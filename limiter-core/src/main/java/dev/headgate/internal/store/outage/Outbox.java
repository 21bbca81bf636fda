package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings adjustments and pending usage to Redis, each at most once.
 *
 * <p>An adjustment keeps its id, and only one copy of it is on its way at a time. Once a copy may have been applied, the
 * adjustment is given up before Redis could forget that id.
 */
final class Outbox {
    static final int MAX_ADJUSTMENTS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
    private static final int MAX_IN_FLIGHT = 128;
    private static final long RETRY_MICROS = 250_000;
    private static final long RESEND_MICROS = Remote.ID_LIFE_MICROS - 5_000_000;

    private record Adjustment(
            List<Step> steps, long id, long expiresMicros, PendingUsage.@Nullable WriteBackReceipt writeBackReceipt) {
        Adjustment inDoubtSince(long sentMicros) {
            return id == Remote.ONCE
                    ? this
                    : new Adjustment(steps, id, Math.min(expiresMicros, sentMicros + RESEND_MICROS), writeBackReceipt);
        }
    }

    private final GuardedRemote redis;
    private final Ticker ticker;
    private final PendingUsage pending;
    private final LongSupplier random;
    private final LogThrottle overflows;
    private final Queue<Adjustment> adjustments = new ArrayDeque<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private final AtomicInteger flushesAsked = new AtomicInteger();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private volatile long backOffUntilMicros = Long.MIN_VALUE;

    Outbox(GuardedRemote redis, Ticker ticker, PendingUsage pending, LongSupplier random) {
        this.redis = redis;
        this.ticker = ticker;
        this.pending = pending;
        this.random = random;
        this.overflows = new LogThrottle(ticker);
    }

    /** Steps on slots can be repeated, so they need no id, which Redis would have to remember. */
    long idFor(List<Step> steps) {
        return steps.stream().allMatch(Step::isOnSlots) ? Remote.ONCE : Math.max(1, random.getAsLong() >>> 11);
    }

    /** Sends steps that have never been applied, as soon as it can. */
    void post(List<Step> steps) {
        keep(new Adjustment(steps, idFor(steps), Long.MAX_VALUE, null));
        flush();
    }

    /** Sends again steps that may have been applied under this id. */
    void repost(List<Step> steps, long id, long sentMicros) {
        keep(new Adjustment(steps, id, Long.MAX_VALUE, null).inDoubtSince(sentMicros));
        backOff();
    }

    /** Sends pending usage to these steps' counters, so that it gets there before they do. */
    void writeBackBefore(List<Step> steps) {
        if (pending.isEmpty() || !canSend()) {
            return;
        }
        for (Step step : steps) {
            PendingUsage.WriteBack due = pending.extract(step.meter(), step.key());
            if (due != null) {
                send(wrap(due));
            }
        }
    }

    void flushLater() {
        if (redis.isUp() && !scheduled.get() && scheduled.compareAndSet(false, true)) {
            ticker.schedule(RETRY_MICROS, () -> {
                scheduled.set(false);
                flush();
            });
        }
    }

    /** One thread sends at a time. Others, and replies that come at once, only ask it to look again. */
    void flush() {
        if (flushesAsked.getAndIncrement() > 0) {
            return;
        }
        for (int asked = 1; asked > 0; asked = flushesAsked.addAndGet(-asked)) {
            while (canSend() && inFlight.get() < MAX_IN_FLIGHT) {
                Adjustment adjustment = next();
                if (adjustment == null) {
                    break;
                }
                send(adjustment);
            }
        }
        if (!isEmpty()) {
            flushLater();
        }
    }

    synchronized boolean isEmpty() {
        return adjustments.isEmpty() && pending.isEmpty();
    }

    private boolean canSend() {
        return redis.isUp() && ticker.micros() >= backOffUntilMicros;
    }

    private @Nullable Adjustment next() {
        synchronized (this) {
            if (!adjustments.isEmpty()) {
                return adjustments.remove();
            }
        }
        PendingUsage.WriteBack due = pending.isEmpty() ? null : pending.extractAny();
        return due == null ? null : wrap(due);
    }

    private Adjustment wrap(PendingUsage.WriteBack due) {
        List<Step> steps = List.of(due.step());
        return new Adjustment(steps, idFor(steps), ticker.micros() + due.lifeMicros(), due.writeBackReceipt());
    }

    private void send(Adjustment adjustment) {
        long now = ticker.micros();
        // One that is about to expire would have too short a deadline, and its failure would count against Redis.
        if (adjustment.expiresMicros() - now < Math.min(redis.timeoutMicros(), 10_000)) {
            return;
        }
        inFlight.incrementAndGet();
        long deadline = Math.min(adjustment.expiresMicros(), now + redis.timeoutMicros());
        RemoteFailure.onEnd(
                redis.send(adjustment.steps(), adjustment.id(), deadline).reply(),
                outcome -> applied(adjustment, outcome),
                failure -> {
                    if (failure.kind() != RemoteFailure.Kind.FOREIGN) {
                        keep(failure.kind() == RemoteFailure.Kind.UNKNOWN ? adjustment.inDoubtSince(now) : adjustment);
                        backOff();
                    }
                    ended();
                });
    }

    private void applied(Adjustment adjustment, Outcome outcome) {
        if (adjustment.writeBackReceipt() != null) {
            adjustment.writeBackReceipt().inRedis = outcome.readings().get(0).receipt();
        }
        ended();
    }

    private void ended() {
        inFlight.decrementAndGet();
        flush();
    }

    private void backOff() {
        backOffUntilMicros = ticker.micros() + RETRY_MICROS;
        flushLater();
    }

    private void keep(Adjustment adjustment) {
        synchronized (this) {
            if (adjustments.size() >= MAX_ADJUSTMENTS / 10
                    && adjustment.steps().stream().allMatch(Outbox::freesFallbackSlot)) {
                return;
            }
            if (adjustments.size() < MAX_ADJUSTMENTS) {
                adjustments.add(adjustment);
                return;
            }
        }
        if (overflows.isDue()) {
            LOG.warn("{} refunds and settlements are waiting for Redis, and further ones are dropped", MAX_ADJUSTMENTS);
        }
    }

    /** Every call of an outage can leave one. Redis seldom has that slot, and lets it expire, so refunds come first. */
    private static boolean freesFallbackSlot(Step step) {
        Step.Receipt receipt = step.receipt();
        return step.isOnSlots() && receipt != null && receipt.degraded();
    }
}
