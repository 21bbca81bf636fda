package dev.headgate;

public final class Alert {
    Alert() {}
    public String key() { throw null; }
    public dev.headgate.Alert.Kind kind() { throw null; }
    public String maskedKey() { throw null; }
    public java.time.Instant time() { throw null; }
    public String toString() { throw null; }
    public dev.headgate.Usage usage() { throw null; }
    public enum Kind {
        WARNING,
        EXHAUSTED,
        SHADOW_REFUSAL;
    }
}
