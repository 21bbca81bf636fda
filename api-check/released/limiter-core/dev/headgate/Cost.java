package dev.headgate;

public final class Cost {
    Cost() {}
    public dev.headgate.Cost and(String unit, java.math.BigDecimal quantity) { throw null; }
    public dev.headgate.Cost and(String unit, long quantity) { throw null; }
    public boolean equals(Object other) { throw null; }
    public int hashCode() { throw null; }
    public static dev.headgate.Cost of(String unit, java.math.BigDecimal quantity) { throw null; }
    public static dev.headgate.Cost of(String unit, long quantity) { throw null; }
    public String toString() { throw null; }
}
