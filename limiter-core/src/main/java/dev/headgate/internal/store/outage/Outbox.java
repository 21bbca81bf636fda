package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings deliveries to Redis, each at most once. Each shard has a queue of its own, so that none waits for another.
 *
 * <p>A delivery is in one queue or has one copy on its way. Once a copy may have been applied it keeps its id, and is
 * abandoned before Redis could forget that id. No delivery is called under this lock.
 */
final class Outbox {
    /** For each shard. */
    static final int MAX_ADJUSTMENTS = 10_000;

    private static final int MAX_IN_FLIGHT = 128;
    private static final long RETRY_MICROS = 250_000;
    private static final long RESEND_MICROS = Remote.ID_LIFE_MICROS - 5_000_000;

    private static final class ShardQueue {
        final Set<Delivery> deliveries = new LinkedHashSet<>();
        int billedAdjustments;
        int otherAdjustments;
        int inFlight;
        long backOffUntilMicros = Long.MIN_VALUE;

        void count(Delivery delivery, int change) {
            if (delivery.takesRoom() && delivery.isBilled()) {
                billedAdjustments += change;
            } else if (delivery.takesRoom()) {
                otherAdjustments += change;
            }
        }

        /** What nobody pays for runs out by itself, so it has a smaller room of its own. */
        boolean hasRoomFor(Delivery delivery) {
            return !delivery.takesRoom()
                    || (delivery.isBilled()
                            ? billedAdjustments < MAX_ADJUSTMENTS
                            : otherAdjustments < MAX_ADJUSTMENTS / 2);
        }
    }

    private record Attempt(Delivery delivery, ShardQueue queue, long sentMicros, CompletableFuture<Boolean> ended) {}

    private final GuardedRemote redis;
    private final Ticker ticker;
    private final LongSupplier random;
    private final Map<String, ShardQueue> shardQueues = new LinkedHashMap<>();
    private final Map<Delivery, ShardQueue> queued = new HashMap<>();
    private final Map<Delivery, Attempt> attempts = new HashMap<>();
    private final AtomicInteger flushesAsked = new AtomicInteger();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final AtomicLong delivered = new AtomicLong();
    private boolean closed;

    Outbox(GuardedRemote redis, Ticker ticker, LongSupplier random) {
        this.redis = redis;
        this.ticker = ticker;
        this.random = random;
    }

    /** Steps on slots can be repeated, so they need no id, which Redis would have to remember. */
    long idFor(List<Step> steps) {
        return steps.stream().allMatch(Step::isOnSlots) ? Remote.ONCE : Math.max(1, random.getAsLong() >>> 11);
    }

    void post(List<Delivery> deliveries) {
        if (!deliveries.isEmpty()) {
            deliveries.forEach(delivery -> keep(delivery, true));
            flush();
        }
    }

    /** For what has just failed, or is likely to grow. */
    void postLater(Delivery delivery) {
        keep(delivery, true);
        flushLater();
    }

    /** Abandons a delivery, unless it is on its way or has ended. */
    boolean withdraw(Delivery delivery, Losses.Reason reason) {
        if (dequeue(delivery) == null) {
            return false;
        }
        post(delivery.abandoned(reason));
        return true;
    }

    /** Sends a delivery out of turn. Returns the end of its attempt, unless there is none or it is already overdue. */
    @Nullable
    CompletableFuture<Boolean> hurry(Delivery delivery) {
        Attempt attempt;
        boolean mine;
        synchronized (this) {
            ShardQueue queue = dequeue(delivery);
            mine = queue != null;
            attempt = queue != null ? begin(delivery, queue) : attempts.get(delivery);
        }
        if (attempt == null) {
            return null;
        }
        if (mine) {
            send(attempt);
        }
        return ticker.micros() - attempt.sentMicros() < redis.timeoutMicros() ? attempt.ended() : null;
    }

    private void flushLater() {
        if (!redis.isClosed() && !scheduled.get() && scheduled.compareAndSet(false, true)) {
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
            followMoves();
            for (Attempt attempt = next(); attempt != null; attempt = next()) {
                send(attempt);
            }
        }
        if (!isEmpty()) {
            flushLater();
        }
    }

    synchronized boolean isEmpty() {
        return queued.isEmpty() && attempts.isEmpty();
    }

    /** How many have arrived so far. */
    long delivered() {
        return delivered.get();
    }

    /** Sorts a queue again once its counters have another server, as after a failover or the first connection. */
    private synchronized void followMoves() {
        List<Delivery> moved = new ArrayList<>();
        shardQueues.forEach((shard, queue) -> {
            if (!queue.deliveries.isEmpty()
                    && !shard.equals(redis.shardOf(queue.deliveries.iterator().next().near))) {
                moved.addAll(queue.deliveries);
            }
        });
        for (Delivery delivery : moved) {
            dequeue(delivery);
            enqueue(delivery, redis.shardOf(delivery.near));
        }
    }

    private synchronized void enqueue(Delivery delivery, String shard) {
        ShardQueue queue = shardQueues.computeIfAbsent(shard, name -> new ShardQueue());
        queue.deliveries.add(delivery);
        queued.put(delivery, queue);
        queue.count(delivery, 1);
    }

    private synchronized @Nullable Attempt next() {
        long now = ticker.micros();
        for (Iterator<ShardQueue> each = shardQueues.values().iterator(); each.hasNext(); ) {
            ShardQueue queue = each.next();
            if (queue.deliveries.isEmpty()) {
                if (queue.inFlight == 0) {
                    each.remove();
                }
            } else if (queue.inFlight < MAX_IN_FLIGHT && now >= queue.backOffUntilMicros) {
                Delivery first = queue.deliveries.iterator().next();
                if (redis.isUp(first.near)) {
                    dequeue(first);
                    return begin(first, queue);
                }
            }
        }
        return null;
    }

    private synchronized Attempt begin(Delivery delivery, ShardQueue queue) {
        Attempt attempt = new Attempt(delivery, queue, ticker.micros(), new CompletableFuture<>());
        attempts.put(delivery, attempt);
        queue.inFlight++;
        return attempt;
    }

    private synchronized @Nullable ShardQueue dequeue(Delivery delivery) {
        ShardQueue queue = queued.remove(delivery);
        if (queue != null) {
            queue.deliveries.remove(delivery);
            queue.count(delivery, -1);
        }
        return queue;
    }

    private void send(Attempt attempt) {
        Delivery delivery = attempt.delivery();
        List<Step> steps = delivery.steps();
        if (steps.isEmpty()) {
            end(attempt, List.of(), false);
            return;
        }
        long now = ticker.micros();
        boolean inDoubt = delivery.inDoubtSinceMicros != Delivery.NO_DOUBT;
        long id = inDoubt ? delivery.id : idFor(steps);
        long idLife = inDoubt && id != Remote.ONCE ? delivery.inDoubtSinceMicros + RESEND_MICROS - now : Long.MAX_VALUE;
        long life = delivery.lifeMicros();
        long within = Math.min(redis.timeoutMicros(), Math.min(life, idLife));
        // With too short a deadline it would fail, and that would count against Redis.
        if (within < Math.min(redis.timeoutMicros(), 10_000)) {
            end(attempt, delivery.abandoned(within == life ? Losses.Reason.ENDED : Losses.Reason.NO_REPLY), false);
            return;
        }
        RemoteFailure.onEnd(
                redis.send(steps, id, now + within).reply(),
                outcome -> {
                    delivered.incrementAndGet();
                    end(attempt, delivery.applied(outcome, now), false);
                    flush();
                },
                failure -> {
                    if (failure.kind() == RemoteFailure.Kind.UNKNOWN) {
                        delivery.inDoubt(id, now);
                    }
                    delivery.failed();
                    boolean again = failure.kind() != RemoteFailure.Kind.FOREIGN;
                    end(attempt, again ? List.of() : delivery.abandoned(Losses.Reason.FOREIGN), again);
                    flush();
                });
    }

    private void end(Attempt attempt, List<Delivery> next, boolean again) {
        next.forEach(delivery -> keep(delivery, false));
        if (again) {
            synchronized (this) {
                attempt.queue().backOffUntilMicros = ticker.micros() + RETRY_MICROS;
            }
            keep(attempt.delivery(), false);
        }
        synchronized (this) {
            attempts.remove(attempt.delivery(), attempt);
            attempt.queue().inFlight--;
        }
        // Refunds that waited for this go before the calls that waited for it.
        for (Delivery delivery : next) {
            var unused = hurry(delivery);
        }
        attempt.ended().complete(true);
    }

    /** What has had its place, or follows from what has, is bounded by that and needs no room. */
    private void keep(Delivery delivery, boolean needsRoom) {
        String shard = redis.shardOf(delivery.near);
        Losses.Reason reason;
        synchronized (this) {
            ShardQueue queue = shardQueues.get(shard);
            if (!closed && (!needsRoom || queue == null || queue.hasRoomFor(delivery))) {
                enqueue(delivery, shard);
                return;
            }
            reason = closed ? Losses.Reason.CLOSED : Losses.Reason.NO_ROOM;
        }
        delivery.abandoned(reason).forEach(next -> keep(next, true));
    }

    /** Abandons what is queued, and all that comes later. */
    void close() {
        List<Delivery> left = new ArrayList<>();
        synchronized (this) {
            closed = true;
            shardQueues.values().forEach(queue -> left.addAll(queue.deliveries));
        }
        left.forEach(delivery -> withdraw(delivery, Losses.Reason.CLOSED));
    }
}
