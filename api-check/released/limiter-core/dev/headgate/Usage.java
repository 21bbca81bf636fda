package dev.headgate;

public final class Usage {
    Usage() {}
    public java.time.Duration availableIn() { throw null; }
    public long callsLeft() { throw null; }
    public boolean exceeded() { throw null; }
    public dev.headgate.Limit limit() { throw null; }
    public String name() { throw null; }
    public java.util.Optional<String> plan() { throw null; }
    public String policy() { throw null; }
    public long quota() { throw null; }
    public long remaining() { throw null; }
    public java.time.Instant resetsAt() { throw null; }
    public String toString() { throw null; }
    public long used() { throw null; }
    public boolean warning() { throw null; }
    public java.time.Duration window() { throw null; }
}
