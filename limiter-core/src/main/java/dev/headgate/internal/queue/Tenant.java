package dev.headgate.internal.queue;

import dev.headgate.internal.model.Identity;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One tenant's flows at one priority of a queue, and how much it has been served there. */
final class Tenant {
    /** Null for the calls that have no tenant. */
    final @Nullable Identity id;

    /** Tells apart tenants that have no call to be ordered by. */
    final long serial;

    /** What its calls want of each of the queue's counters. */
    final double[] wanted;

    /** The virtual time at which its next call is due. */
    double due;

    /** For how long its calls have lately held their slots. */
    double heldMicros;

    int weight = 1;
    int calls;

    private final NavigableSet<Flow> byFirst = new TreeSet<>(Comparator.comparingLong(flow -> flow.first().arrival));
    private final NavigableSet<Flow> byLast = new TreeSet<>(Comparator.comparingLong(flow -> flow.last().arrival));

    Tenant(@Nullable Identity id, long serial, int counters) {
        this.id = id;
        this.serial = serial;
        this.wanted = new double[counters];
    }

    Waiter oldest() {
        return byFirst.first().first();
    }

    Waiter newest() {
        return byLast.last().last();
    }

    /** How much of the queue's room it takes, for its weight. */
    double load() {
        return (double) calls / weight;
    }

    void add(Flow flow) {
        byFirst.add(flow);
        byLast.add(flow);
        calls += flow.size();
        weight = flow.queueClass.weight();
    }

    void remove(Flow flow) {
        byFirst.remove(flow);
        byLast.remove(flow);
        calls -= flow.size();
    }
}
