package dev.headgate;

public final class Policy {
    Policy() {}
    public java.util.List<String> exempt() { throw null; }
    public String key() { throw null; }
    public java.util.Map<String, dev.headgate.Limit> limits() { throw null; }
    public java.util.List<String> match() { throw null; }
    public dev.headgate.Policy.Mode mode() { throw null; }
    public String name() { throw null; }
    public static dev.headgate.Policy.Builder named(String name) { throw null; }
    public dev.headgate.Policy.OnOutage onOutage() { throw null; }
    public java.util.Map<String, dev.headgate.Plan> plans() { throw null; }
    public java.util.Optional<dev.headgate.Policy.Queue> queue() { throw null; }
    public dev.headgate.Retry retry() { throw null; }
    public java.util.Optional<dev.headgate.Policy.SlowDown> slowDown() { throw null; }
    public java.util.Set<String> sources() { throw null; }
    public String toString() { throw null; }
    public static final class Builder {
        Builder() {}
        public dev.headgate.Policy.Builder billingDay(String numberOrSource) { throw null; }
        public dev.headgate.Policy build() { throw null; }
        public dev.headgate.Policy.Builder cost(String unit, String numberOrSource) { throw null; }
        public dev.headgate.Policy.Builder cost(String unit, long quantity) { throw null; }
        public dev.headgate.Policy.Builder countOnly(String... statuses) { throw null; }
        public dev.headgate.Policy.Builder customer(String key, dev.headgate.Plan plan) { throw null; }
        public dev.headgate.Policy.Builder exempt(String... routesOrAddresses) { throw null; }
        public dev.headgate.Policy.Builder key(String expression) { throw null; }
        public dev.headgate.Policy.Builder limit(dev.headgate.Limit limit) { throw null; }
        public dev.headgate.Policy.Builder limit(String limit) { throw null; }
        public dev.headgate.Policy.Builder limit(String name, dev.headgate.Limit limit) { throw null; }
        public dev.headgate.Policy.Builder limit(String name, String limit) { throw null; }
        public dev.headgate.Policy.Builder match(String... routes) { throw null; }
        public dev.headgate.Policy.Builder mode(dev.headgate.Policy.Mode mode) { throw null; }
        public dev.headgate.Policy.Builder onOutage(dev.headgate.Policy.OnOutage onOutage) { throw null; }
        public dev.headgate.Policy.Builder plan(dev.headgate.Plan plan) { throw null; }
        public dev.headgate.Policy.Builder planSource(String source) { throw null; }
        public dev.headgate.Policy.Builder queue(int size, String maxWait) { throw null; }
        public dev.headgate.Policy.Builder queue(int size, java.time.Duration maxWait) { throw null; }
        public dev.headgate.Policy.Builder refundOn(String... statuses) { throw null; }
        public dev.headgate.Policy.Builder retry(dev.headgate.Retry retry) { throw null; }
        public dev.headgate.Policy.Builder slowDown(int afterPercent, java.time.Duration step, java.time.Duration max) { throw null; }
    }
    public enum Mode {
        ENFORCE,
        SHADOW;
    }
    public enum OnOutage {
        LOCAL,
        ALLOW,
        DENY;
    }
    public static final class Queue {
        Queue() {}
        public java.time.Duration maxWait() { throw null; }
        public int size() { throw null; }
    }
    public static final class SlowDown {
        SlowDown() {}
        public int afterPercent() { throw null; }
        public java.time.Duration max() { throw null; }
        public java.time.Duration step() { throw null; }
    }
}
