package dev.headgate;

public final class Limiter implements AutoCloseable {
    Limiter() {}
    public dev.headgate.Permit acquire(dev.headgate.Call call) throws InterruptedException { throw null; }
    public dev.headgate.Permit acquire(dev.headgate.Call call, java.time.Duration maxWait) throws InterruptedException { throw null; }
    public java.util.concurrent.CompletableFuture<dev.headgate.Permit> acquireAsync(dev.headgate.Call call) { throw null; }
    public java.util.concurrent.CompletableFuture<dev.headgate.Permit> acquireAsync(dev.headgate.Call call, java.time.Duration maxWait) { throw null; }
    public static dev.headgate.LimiterBuilder builder() { throw null; }
    public void check(dev.headgate.Policy policy) { throw null; }
    public void close() { throw null; }
    public static dev.headgate.Limiter current() { throw null; }
    public void forgetPlan(String key) { throw null; }
    public dev.headgate.Gate gate(dev.headgate.Call call) { throw null; }
    public dev.headgate.Gate gate(String policy, String key) { throw null; }
    public void grant(dev.headgate.Call call) { throw null; }
    public void grant(String policy, String key, dev.headgate.Cost extra) { throw null; }
    public dev.headgate.HttpSettings http() { throw null; }
    public dev.headgate.Limiter.Installation install() { throw null; }
    public java.util.List<dev.headgate.Policy> policies() { throw null; }
    public dev.headgate.Policy policy(String name) { throw null; }
    public void record(dev.headgate.Call call) { throw null; }
    public void record(String policy, String key, dev.headgate.Cost used) { throw null; }
    public void reset(dev.headgate.Call call) { throw null; }
    public void reset(String policy, String key) { throw null; }
    public dev.headgate.Permit tryAcquire(dev.headgate.Call call) { throw null; }
    public dev.headgate.Permit tryAcquire(String policy, String key) { throw null; }
    public dev.headgate.Permit tryAcquire(String policy, String key, dev.headgate.Cost cost) { throw null; }
    public java.util.List<dev.headgate.Usage> usage(dev.headgate.Call call) { throw null; }
    public java.util.List<dev.headgate.Usage> usage(String policy, String key) { throw null; }
    public interface Installation extends AutoCloseable {
        void close();
    }
}
