package dev.headgate.internal.queue;

import dev.headgate.internal.model.Identity;
import dev.headgate.internal.policy.QueueClass;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The order of the tenants at one priority of a queue: start-time fair queuing.
 *
 * <p>Each tenant is due at a virtual time, which moves on by what its calls cost, divided by its weight. The one that is
 * due soonest goes next, whatever its call costs, and keeps that turn until it has been served. So a large call waits for
 * no more than a small one, and pays afterwards. A tenant that begins to wait is due no sooner than the present, and so
 * has earned nothing by being idle. With a single tenant this is the order of arrival.
 *
 * <p>A tenant's place in the sorted sets depends on its flows, so they change only between {@link #unlink} and
 * {@link #link}.
 */
final class FairOrder {
    /** Of tenants that wait no longer and are due later than the present. Those that are due soonest are forgotten. */
    private static final int MAX_IDLE = 10_000;

    /** What its calls want of each of the queue's counters. */
    final double[] wanted;

    private final Map<@Nullable Identity, Tenant> tenants = new HashMap<>();
    private final NavigableSet<Tenant> byDue = new TreeSet<>(Comparator.<Tenant>comparingDouble(tenant -> tenant.due)
            .thenComparingLong(tenant -> tenant.oldest().arrival));
    private final NavigableSet<Tenant> byLoad = new TreeSet<>(
            Comparator.comparingDouble(Tenant::load).thenComparingLong(tenant -> tenant.newest().arrival));
    private final NavigableSet<Tenant> idle = new TreeSet<>(
            Comparator.<Tenant>comparingDouble(tenant -> tenant.due).thenComparingLong(tenant -> tenant.serial));
    private @Nullable Tenant inTurn;
    private long serials;

    /** The virtual time. */
    private double present;

    /** The calls that have been served since it last moved, and the least that one of them cost for its weight. */
    private int servedAtPresent;

    private double leastCost = Double.MAX_VALUE;

    FairOrder(int counters) {
        this.wanted = new double[counters];
    }

    boolean isEmpty() {
        return byDue.isEmpty();
    }

    Waiter head() {
        return (inTurn != null ? inTurn : byDue.first()).oldest();
    }

    /** Lets nobody of this priority pass the head's tenant until it has been served. */
    void beginTurn() {
        inTurn = inTurn != null ? inTurn : byDue.first();
    }

    /** Whether anybody but this tenant waits. */
    boolean hasOthersThan(@Nullable Identity tenant) {
        return byDue.size() > 1 || !Objects.equals(byDue.first().id, tenant);
    }

    double wantedBy(@Nullable Identity id, int counter) {
        Tenant tenant = tenants.get(id);
        return tenant == null || tenant.calls == 0 ? 0 : tenant.wanted[counter];
    }

    /** The newest call of the heaviest tenant. */
    Waiter newestOfHeaviest() {
        return byLoad.last().newest();
    }

    /** Whether a tenant with so many more calls would still be lighter than another. */
    boolean isLighterThanHeaviest(QueueClass own, int more) {
        Tenant tenant = tenants.get(own.tenant());
        Tenant heaviest = byLoad.last();
        return !heaviest.equals(tenant)
                && (double) ((tenant == null ? 0 : tenant.calls) + more) / own.weight() < heaviest.load();
    }

    void add(Flow flow) {
        Tenant tenant = unlink(flow.queueClass.tenant());
        count(tenant, flow, 1);
        link(tenant);
    }

    void remove(Flow flow) {
        Tenant tenant = unlink(flow.queueClass.tenant());
        count(tenant, flow, -1);
        link(tenant);
    }

    /** Changes the calls of a flow that is here. If none is left, it is here no longer. */
    void change(Flow flow, Runnable change) {
        Tenant tenant = unlink(flow.queueClass.tenant());
        count(tenant, flow, -1);
        change.run();
        if (flow.size() > 0) {
            count(tenant, flow, 1);
        }
        link(tenant);
    }

    private void count(Tenant tenant, Flow flow, int sign) {
        if (sign > 0) {
            tenant.add(flow);
        } else {
            tenant.remove(flow);
        }
        double[] amounts = flow.wantedForSure();
        for (int i = 0; i < amounts.length; i++) {
            wanted[i] += sign * amounts[i];
            tenant.wanted[i] += sign * amounts[i];
        }
    }

    /** Counts a call that has been granted, which ends its tenant's turn. */
    void served(QueueClass own, double cost) {
        Tenant tenant = unlink(own.tenant());
        double start = byDue.isEmpty() ? tenant.due : Math.min(tenant.due, byDue.first().due);
        if (start > present) {
            moveTo(start);
        } else {
            leastCost = Math.min(leastCost, cost / own.weight());
            // Tenants that keep coming with one call each would else hold the time still, and starve those who came
            // before.
            if (++servedAtPresent > byDue.size() + 1) {
                moveTo(present + leastCost);
            }
        }
        tenant.due += cost / own.weight();
        inTurn = tenant.equals(inTurn) ? null : inTurn;
        link(tenant);
    }

    private void moveTo(double time) {
        present = time;
        servedAtPresent = 0;
        leastCost = Double.MAX_VALUE;
    }

    /** A call that was served has turned out to cost so much more, or less. */
    void correct(QueueClass own, double cost) {
        Tenant tenant = unlink(own.tenant());
        tenant.due += cost / own.weight();
        if (cost < 0 && tenant.calls > 0) {
            // The present has counted the estimate too, and would put newcomers behind.
            present = Math.min(present, tenant.due);
        }
        link(tenant);
    }

    /** For how long a tenant's calls have lately held their slots, or 0. */
    double heldMicrosOf(QueueClass own) {
        Tenant tenant = tenants.get(own.tenant());
        return tenant == null ? 0 : tenant.heldMicros;
    }

    void noteHeld(QueueClass own, double micros, boolean ended) {
        Tenant tenant = tenants.get(own.tenant());
        if (tenant != null) {
            tenant.heldMicros = ended && tenant.heldMicros > 0
                    ? tenant.heldMicros + (micros - tenant.heldMicros) / 4
                    : Math.max(tenant.heldMicros, micros);
        }
    }

    private Tenant unlink(@Nullable Identity id) {
        Tenant tenant = tenants.computeIfAbsent(id, absent -> new Tenant(id, serials++, wanted.length));
        if (tenant.calls > 0) {
            byDue.remove(tenant);
            byLoad.remove(tenant);
        } else {
            idle.remove(tenant);
            tenant.due = Math.max(tenant.due, present);
        }
        return tenant;
    }

    private void link(Tenant tenant) {
        if (tenant.calls > 0) {
            byDue.add(tenant);
            byLoad.add(tenant);
        } else {
            idle.add(tenant);
            inTurn = tenant.equals(inTurn) ? null : inTurn;
        }
        while (!idle.isEmpty() && (idle.first().due <= present || idle.size() > MAX_IDLE)) {
            tenants.remove(Objects.requireNonNull(idle.pollFirst()).id);
        }
    }
}
