package dev.headgate;

public final class Retry {
    Retry() {}
    public java.util.Optional<java.time.Duration> attemptTimeout() { throw null; }
    public int attempts() { throw null; }
    public java.time.Duration backoff() { throw null; }
    public java.util.Optional<java.time.Duration> deadline() { throw null; }
    public static dev.headgate.Retry defaults() { throw null; }
    public boolean equals(Object other) { throw null; }
    public int hashCode() { throw null; }
    public java.time.Duration maxBackoff() { throw null; }
    public java.time.Duration maxPause() { throw null; }
    public static dev.headgate.Retry none() { throw null; }
    public String toString() { throw null; }
    public dev.headgate.Retry withAttemptTimeout(java.time.Duration timeout) { throw null; }
    public dev.headgate.Retry withAttempts(int attempts) { throw null; }
    public dev.headgate.Retry withBackoff(java.time.Duration backoff) { throw null; }
    public dev.headgate.Retry withDeadline(java.time.Duration deadline) { throw null; }
    public dev.headgate.Retry withMaxBackoff(java.time.Duration maxBackoff) { throw null; }
    public dev.headgate.Retry withMaxPause(java.time.Duration maxPause) { throw null; }
}
