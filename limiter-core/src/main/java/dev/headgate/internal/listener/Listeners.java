package dev.headgate.internal.listener;

import dev.headgate.LimiterListener;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.concurrent.WorkerPool;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands events to the application's listeners, in order and off the request path. A flood of one kind drops no other. */
public final class Listeners {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
    private static final Duration LEAST_CLOSING_WAIT = Duration.ofSeconds(1);

    /** The kinds of event, each with room of its own to wait in. */
    public enum Kind {
        USAGE(100_000),
        REFUSAL(10_000),
        OTHER(10_000);

        private final int room;

        Kind(int room) {
            this.room = room;
        }
    }

    private final List<LimiterListener> listeners;
    private final List<LimiterListener> ofUsage;
    private final List<LimiterListener> ofRefusals;
    private final Map<Kind, Semaphore> rooms = new EnumMap<>(Kind.class);
    private final WorkerPool worker = new WorkerPool("headgate-listeners", 1, Integer.MAX_VALUE);
    private final DroppedEvents dropped;
    private final LogThrottle faults = new LogThrottle();

    public Listeners(List<LimiterListener> listeners, Ticker ticker) {
        this.listeners = List.copyOf(listeners);
        this.ofUsage = overriding("onUsage", LimiterListener.UsageReport.class);
        this.ofRefusals = overriding("onRefusal", LimiterListener.RefusalReport.class);
        this.dropped = new DroppedEvents(ticker);
        Stream.of(Kind.values()).forEach(kind -> rooms.put(kind, new Semaphore(kind.room)));
    }

    /** These events cost every call something, so they are made only for a listener that takes them. */
    private List<LimiterListener> overriding(String method, Class<?> report) {
        return listeners.stream()
                .filter(listener -> {
                    try {
                        return listener.getClass().getMethod(method, report).getDeclaringClass()
                                != LimiterListener.class;
                    } catch (NoSuchMethodException e) {
                        throw new LinkageError("every listener has " + method, e);
                    }
                })
                .toList();
    }

    public boolean isEmpty() {
        return listeners.isEmpty();
    }

    public boolean takeUsage() {
        return !ofUsage.isEmpty();
    }

    public boolean takeRefusals() {
        return !ofRefusals.isEmpty();
    }

    /** How many events of a kind a listener has not had, since the start. */
    public long dropped(Kind kind) {
        return dropped.count(kind);
    }

    public void tell(Consumer<LimiterListener> event) {
        send(new Event(Kind.OTHER, listeners, event, null, 1));
    }

    public void tell(Reports.OfUsage usage) {
        send(new Event(
                Kind.USAGE,
                ofUsage,
                listener -> listener.onUsage(usage),
                usage,
                usage.who().weight()));
    }

    public void tell(Reports.OfRefusal refusal) {
        send(new Event(
                Kind.REFUSAL,
                ofRefusals,
                listener -> listener.onRefusal(refusal),
                null,
                refusal.who().weight()));
    }

    private void send(Event event) {
        if (event.audience.isEmpty()) {
            return;
        }
        try {
            if (room(event.kind).tryAcquire(event.weight)) {
                worker.execute(event);
            } else {
                event.drop("the listeners are " + event.kind.room + " behind");
            }
        } catch (RejectedExecutionException e) {
            room(event.kind).release(event.weight);
            event.drop("the limiter was closed");
        }
    }

    private Semaphore room(Kind kind) {
        return Objects.requireNonNull(rooms.get(kind));
    }

    private final class Event implements Runnable {
        private final Kind kind;
        private final int weight;
        private final List<LimiterListener> audience;
        private final Consumer<LimiterListener> call;
        private final Reports.@Nullable OfUsage usage;

        Event(
                Kind kind,
                List<LimiterListener> audience,
                Consumer<LimiterListener> call,
                Reports.@Nullable OfUsage usage,
                int weight) {
            this.weight = weight;
            this.kind = kind;
            this.audience = audience;
            this.call = call;
            this.usage = usage;
        }

        @Override
        public void run() {
            for (LimiterListener listener : audience) {
                try {
                    call.accept(listener);
                } catch (Throwable e) {
                    drop("a listener threw");
                    if (faults.isDue()) {
                        LOG.warn("The listener {} threw", listener.getClass().getName(), e);
                    }
                }
            }
            room(kind).release(weight);
        }

        void drop(String cause) {
            dropped.note(kind, usage, cause);
        }
    }

    /** Gives the listeners a second, or this long if usage is still waiting for them. */
    public void close(Duration waitForUsage) {
        boolean usageWaits = room(Kind.USAGE).availablePermits() < Kind.USAGE.room;
        for (Runnable left : worker.stop(
                usageWaits && waitForUsage.compareTo(LEAST_CLOSING_WAIT) > 0 ? waitForUsage : LEAST_CLOSING_WAIT)) {
            ((Event) left).drop("the limiter was closed");
        }
        dropped.close();
    }
}
