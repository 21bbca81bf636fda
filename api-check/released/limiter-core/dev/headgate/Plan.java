package dev.headgate;

public final class Plan {
    Plan() {}
    public java.util.OptionalInt billingDay() { throw null; }
    public boolean equals(Object other) { throw null; }
    public int hashCode() { throw null; }
    public java.util.Map<String, dev.headgate.Limit> limits() { throw null; }
    public java.util.Optional<String> name() { throw null; }
    public static dev.headgate.Plan named(String name) { throw null; }
    public static dev.headgate.Plan standard() { throw null; }
    public String toString() { throw null; }
    public dev.headgate.Plan withBillingDay(int day) { throw null; }
    public dev.headgate.Plan withLimit(String limitName, dev.headgate.Limit limit) { throw null; }
    public dev.headgate.Plan withLimit(String limitName, String limit) { throw null; }
}
