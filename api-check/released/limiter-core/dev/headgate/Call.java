package dev.headgate;

public final class Call {
    Call() {}
    public dev.headgate.Call and(dev.headgate.Call other) { throw null; }
    public dev.headgate.Call and(String policy, String key) { throw null; }
    public static dev.headgate.Call to(dev.headgate.Policy policy, dev.headgate.Caller caller) { throw null; }
    public static dev.headgate.Call to(String policy, dev.headgate.Caller caller) { throw null; }
    public static dev.headgate.Call to(String policy, String key) { throw null; }
    public String toString() { throw null; }
    public dev.headgate.Call withCost(dev.headgate.Cost cost) { throw null; }
    public dev.headgate.Call withPlan(dev.headgate.Plan plan) { throw null; }
    public dev.headgate.Call withPlan(String plan) { throw null; }
}
