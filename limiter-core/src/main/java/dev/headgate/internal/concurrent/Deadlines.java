package dev.headgate.internal.concurrent;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;

/**
 * Completes futures with null when their time is up, using one scheduled task for all of them.
 *
 * <p>While any future waits, a task is scheduled for no later than the earliest deadline.
 *
 * <p>When that task runs late, this JVM has stood still, and replies may be lying unread. What is due then gets as long
 * again as the task was late, once, and at most {@link #MAX_GRACE_MICROS}.
 */
public final class Deadlines {
    public static final long MAX_GRACE_MICROS = 25_000;

    private static final long USUAL_LATENESS_MICROS = 1_000;
    private static final long UNARMED = Long.MAX_VALUE;

    private record Entry(long atMicros, CompletableFuture<?> future, boolean extended) {}

    private final Ticker ticker;
    private final PriorityQueue<Entry> waiting = new PriorityQueue<>(Comparator.comparingLong(Entry::atMicros));
    private long armedFor = UNARMED;
    private boolean closed;

    public Deadlines(Ticker ticker) {
        this.ticker = ticker;
    }

    public void add(long atMicros, CompletableFuture<?> future) {
        synchronized (this) {
            if (!closed) {
                waiting.add(new Entry(atMicros, future, false));
                arm();
                return;
            }
        }
        future.complete(null);
    }

    private void arm() {
        while (!waiting.isEmpty() && waiting.element().future().isDone()) {
            waiting.remove();
        }
        if (!waiting.isEmpty() && waiting.element().atMicros() < armedFor) {
            long at = waiting.element().atMicros();
            armedFor = at;
            ticker.schedule(Math.max(0, at - ticker.micros()), () -> expire(at));
        }
    }

    private void expire(long scheduledFor) {
        List<Entry> due = new ArrayList<>();
        synchronized (this) {
            long now = closed ? Long.MAX_VALUE : ticker.micros();
            long grace = closed ? 0 : Math.min(MAX_GRACE_MICROS, now - scheduledFor);
            while (!waiting.isEmpty() && waiting.element().atMicros() <= now) {
                Entry entry = waiting.remove();
                if (grace > USUAL_LATENESS_MICROS && !entry.extended()) {
                    waiting.add(new Entry(now + grace, entry.future(), true));
                } else {
                    due.add(entry);
                }
            }
            if (armedFor == scheduledFor) {
                armedFor = UNARMED;
            }
            arm();
        }
        due.forEach(entry -> entry.future().complete(null));
    }

    public synchronized boolean isIdle() {
        arm();
        return waiting.isEmpty();
    }

    /** Ends every wait, now and from now on. */
    public void close() {
        synchronized (this) {
            closed = true;
        }
        expire(UNARMED);
    }
}
