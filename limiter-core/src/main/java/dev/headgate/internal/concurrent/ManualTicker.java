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
    private record Task(Duration due, long order, Runnable work) {}

    private final NavigableSet<Task> tasks =
            new TreeSet<>(Comparator.comparing(Task::due).thenComparingLong(Task::order));

    private volatile Instant now;

    private Instant target;

    /** What the tasks are timed from. */
    private Instant origin;

    private long scheduled;

    public ManualTicker(Instant start) {
        origin = start;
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

    /** For a limiter that has forgotten its calls. Each task stays as far ahead as it was. */
    public void restartAt(Instant start) {
        synchronized (tasks) {
            origin = origin.plus(Duration.between(now, start));
            now = start;
            target = start;
        }
    }

    private @Nullable Task nextDue() {
        synchronized (tasks) {
            Task task = tasks.isEmpty() || origin.plus(tasks.first().due()).isAfter(target) ? null : tasks.pollFirst();
            now = task == null ? target : origin.plus(task.due());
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
            Task task = new Task(
                    Duration.between(origin, now).plus(Math.max(0, delayMicros), ChronoUnit.MICROS), scheduled++, work);
            tasks.add(task);
            return () -> {
                synchronized (tasks) {
                    tasks.remove(task);
                }
            };
        }
    }
}
