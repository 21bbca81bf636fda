package dev.headgate.internal.concurrent;

import java.util.Comparator;
import java.util.PriorityQueue;

/** A ticker that moves only when told to, and runs its tasks in order on the way. */
public final class SimulatedTime implements Ticker {
    /** 2030-01-01T00:00Z, where windows of every length up to a day begin. */
    public static final long EPOCH_MICROS = 1_893_456_000_000_000L;

    private record Task(long at, long order, Runnable work) {}

    private final PriorityQueue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::at).thenComparingLong(Task::order));
    private long now;
    private long scheduled;

    @Override
    public long micros() {
        return now;
    }

    public long epochMicros() {
        return EPOCH_MICROS + now;
    }

    public long tasksScheduled() {
        return scheduled;
    }

    @Override
    public Scheduled schedule(long delayMicros, Runnable work) {
        Task task = new Task(now + delayMicros, scheduled++, work);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    /** Time passes and nothing runs, as in a pause for garbage collection. */
    public void standStillMillis(long millis) {
        now += millis * 1000;
    }

    public void advanceMillis(long millis) {
        advance(millis * 1000, () -> {});
    }

    public void advance(long micros, Runnable afterEachTask) {
        long end = now + micros;
        while (!tasks.isEmpty() && tasks.peek().at() <= end) {
            Task task = tasks.remove();
            now = Math.max(now, task.at());
            task.work().run();
            afterEachTask.run();
        }
        now = end;
    }
}
