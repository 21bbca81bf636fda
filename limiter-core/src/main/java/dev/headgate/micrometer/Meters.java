package dev.headgate.micrometer;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Registers meters under Headgate's prefix and the binder's tags, and remembers them so that they can be removed. */
final class Meters {
    private static final String PREFIX = "headgate.";

    private final MeterRegistry registry;
    private final Tags common;
    private final Set<Meter.Id> registered = ConcurrentHashMap.newKeySet();

    Meters(MeterRegistry registry, Tags common) {
        this.registry = registry;
        this.common = common;
    }

    /** A constant as the value of a tag. */
    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    Counter counter(String name, String description, String... tags) {
        return keep(Counter.builder(PREFIX + name)
                .description(description)
                .tags(common.and(tags))
                .register(registry));
    }

    /** The registry holds the source weakly. */
    <T> void counter(String name, String description, T source, ToDoubleFunction<T> count, String... tags) {
        keep(FunctionCounter.builder(PREFIX + name, source, count)
                .description(description)
                .tags(common.and(tags))
                .register(registry));
    }

    void gauge(String name, String description, Supplier<Number> value, String... tags) {
        keep(Gauge.builder(PREFIX + name, value)
                .description(description)
                .tags(common.and(tags))
                .register(registry));
    }

    /** A few fixed buckets give percentiles over all nodes, for far fewer series than a full histogram. */
    Timer timer(String name, String description, long[] bucketMillis, String... tags) {
        return keep(Timer.builder(PREFIX + name)
                .description(description)
                .serviceLevelObjectives(
                        Arrays.stream(bucketMillis).mapToObj(Duration::ofMillis).toArray(Duration[]::new))
                .tags(common.and(tags))
                .register(registry));
    }

    private <M extends Meter> M keep(M meter) {
        registered.add(meter.getId());
        return meter;
    }

    void removeAll() {
        registered.forEach(registry::remove);
    }
}
