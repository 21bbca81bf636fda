package dev.headgate;

public final class ManualTimeSource implements java.time.InstantSource {
    public ManualTimeSource(java.time.Instant start) { throw null; }
    public void advance(java.time.Duration duration) { throw null; }
    public java.time.Instant instant() { throw null; }
    public String toString() { throw null; }
}
