package dev.headgate.micrometer;

public final class LimiterMetrics implements io.micrometer.core.instrument.binder.MeterBinder, AutoCloseable {
    public LimiterMetrics(dev.headgate.Limiter limiter) { throw null; }
    public LimiterMetrics(dev.headgate.Limiter limiter, Iterable<io.micrometer.core.instrument.Tag> tags) { throw null; }
    public void bindTo(io.micrometer.core.instrument.MeterRegistry registry) { throw null; }
    public void close() { throw null; }
}
