package dev.headgate;

public final class RateLimitExceededException extends RuntimeException {
    public RateLimitExceededException(dev.headgate.Permit refused) { throw null; }
    public dev.headgate.Permit permit() { throw null; }
}
