package dev.headgate;

public interface Permit extends AutoCloseable {
    void close();
    static dev.headgate.Permit current() { throw null; }
    boolean degraded();
    void finish(int status);
    boolean granted();
    java.util.List<dev.headgate.Usage> limits();
    void refund();
    long remaining();
    java.util.Optional<java.time.Duration> retryAfter();
    void settle(dev.headgate.Cost actual);
    java.util.Optional<dev.headgate.Usage> tightest();
    static dev.headgate.Permit unlimited() { throw null; }
}
