package dev.headgate;

public final class Limit {
    Limit() {}
    public dev.headgate.Algorithm algorithm() { throw null; }
    public long amount() { throw null; }
    public long burst() { throw null; }
    public static dev.headgate.Limit concurrent(long calls) { throw null; }
    public boolean equals(Object other) { throw null; }
    public java.time.Duration expiresAfter() { throw null; }
    public int hashCode() { throw null; }
    public boolean isConcurrent() { throw null; }
    public boolean isExact() { throw null; }
    public boolean isMoney() { throw null; }
    public boolean isUnlimited() { throw null; }
    public static dev.headgate.Limit of(long amount, String window) { throw null; }
    public static dev.headgate.Limit of(long amount, java.time.Duration window) { throw null; }
    public static dev.headgate.Limit of(long amount, java.time.Period window) { throw null; }
    public static dev.headgate.Limit parse(String text) { throw null; }
    public String toString() { throw null; }
    public String unit() { throw null; }
    public static dev.headgate.Limit unlimited() { throw null; }
    public dev.headgate.Limit withAlgorithm(dev.headgate.Algorithm algorithm) { throw null; }
    public dev.headgate.Limit withBurst(long burst) { throw null; }
    public dev.headgate.Limit withExact(boolean exact) { throw null; }
    public dev.headgate.Limit withExpiresAfter(java.time.Duration expiry) { throw null; }
    public dev.headgate.Limit withUnit(String unit) { throw null; }
    public dev.headgate.Limit withWarnAt(int percent) { throw null; }
}
