package dev.headgate.micrometer;

import dev.headgate.Limiter;
import dev.headgate.internal.observe.Console;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.IdentityHashMap;

/**
 * Publishes a limiter's decisions, its queues and gates, and the state of Redis, as meters named {@code headgate.*}.
 *
 * <pre>{@code
 * new LimiterMetrics(limiter).bindTo(registry);
 * }</pre>
 *
 * <p>Every figure is this node's, and counts from the binding on. No caller's key is ever a tag.
 */
public final class LimiterMetrics implements MeterBinder, AutoCloseable {
    private final Limiter limiter;
    private final Console console;
    private final Tags tags;
    private final IdentityHashMap<MeterRegistry, Recorder> recorders = new IdentityHashMap<>();

    /** The metrics of an application's one limiter. */
    public LimiterMetrics(Limiter limiter) {
        this(limiter, Tags.empty());
    }

    /** With tags for every meter, which tell apart several limiters in one registry. */
    public LimiterMetrics(Limiter limiter, Iterable<Tag> tags) {
        this.limiter = limiter;
        this.console = Console.of(limiter);
        this.tags = Tags.of(tags);
    }

    /** Starts recording into a registry, for as long as the limiter lives. Binding to it again does nothing. */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        console.attach(recorders.computeIfAbsent(
                registry, unbound -> new Recorder(new Meters(registry, tags), limiter, console)));
    }

    /** Stops recording, and takes the meters out of their registries. The limiter stays open. */
    @Override
    public synchronized void close() {
        for (Recorder recorder : recorders.values()) {
            console.detach(recorder);
            recorder.removeMeters();
        }
        recorders.clear();
    }
}
