package dev.headgate;

public final class GateBusyException extends RuntimeException {
    GateBusyException() {}
    public boolean paused() { throw null; }
    public java.util.Optional<java.time.Duration> retryAfter() { throw null; }
}
