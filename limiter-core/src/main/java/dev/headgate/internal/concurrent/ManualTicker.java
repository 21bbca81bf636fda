package dev.headgate.internal.concurrent;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Time that moves only when told to, and runs its tasks on the way. Any thread may read or advance it. */
public final class ManualTicker implements Ticker {
    private record Task(Instant due, long order, Runnable work) {}

    private final NavigableSet<Task> tasks =
            new TreeSet<>(Comparator.comparing(Task::due).thenComparingLong(Task::order));

    private volatile Instant now;

    private Instant target;

    private long scheduled;

    public ManualTicker(Instant start) {
        now = start;
        target = start;
    }

    public Instant now() {
        return now;
    }

    /** Whatever falls due on the way runs at its own time, on this thread. */
    public void advance(Duration duration) {
        synchronized (tasks) {
            target = target.plus(duration);
        }
        for (Task task = nextDue(); task != null; task = nextDue()) {
            task.work().run();
        }
    }

    private @Nullable Task nextDue() {
        synchronized (tasks) {
            Task task = tasks.isEmpty() || tasks.first().due().isAfter(target) ? null : tasks.pollFirst();
            now = task == null ? target : task.due();
            return task;
        }
    }

    @Override
    public long micros() {
        return Clocks.micros(now);
    }

    @Override
    public Scheduled schedule(long delayMicros, Runnable work) {
        synchronized (tasks) {
            Task task = new Task(now.plus(Math.max(0, delayMicros), ChronoUnit.MICROS), scheduled++, work);
            tasks.add(task);
            return () -> {
                synchronized (tasks) {
                    tasks.remove(task);
                }
            };
        }
    }
}
