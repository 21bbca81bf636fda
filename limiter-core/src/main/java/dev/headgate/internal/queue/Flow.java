package dev.headgate.internal.queue;

import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.QueueClass;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.IntToDoubleFunction;

/**
 * Waiting calls that need the same counters and have the same priority and tenant, in order of arrival. Whatever holds up
 * the first holds up the rest, so they stand in one queue, and move to another in one step.
 */
final class Flow {
    private record Need(Charge.Holder holder, String counter) {}

    /** What the calls of one flow have in common. */
    record Key(List<Need> needs, List<QueueClass> classes, boolean chosenWait) {
        static Key of(Waiter waiter) {
            List<Need> needs = new ArrayList<>(waiter.call.charges().size());
            waiter.call.charges().forEach(charge -> needs.add(new Need(charge.holder(), charge.meterId())));
            return new Key(needs, waiter.call.classes(), waiter.chosenWait);
        }
    }

    final Key key;

    /** Its priority and tenant in the queue where it stands. */
    QueueClass queueClass;

    /** That queue's. */
    List<String> counters;

    private final NavigableSet<Waiter> waiters = new TreeSet<>(Comparator.comparingLong(waiter -> waiter.arrival));

    /** The sums of the calls' charges, in the order of the needs. */
    private final double[] amounts;

    private final boolean waitsInSeveralQueues;
    private Waiter first;
    private Waiter last;

    Flow(Key key, Waiter first, Charge.Holder holder, List<String> counters) {
        this.key = key;
        this.counters = counters;
        this.queueClass = first.call.classUnder(holder);
        this.amounts = new double[key.needs.size()];
        this.waitsInSeveralQueues = first.call.charges().stream()
                .anyMatch(charge ->
                        first.waitsFor(charge) && !charge.holder().caller().equals(holder.caller()));
        this.first = first;
        this.last = first;
        add(first);
    }

    int size() {
        return waiters.size();
    }

    Waiter first() {
        return first;
    }

    Waiter last() {
        return last;
    }

    List<Waiter> waiters() {
        return List.copyOf(waiters);
    }

    void add(Waiter waiter) {
        waiters.add(waiter);
        waiter.flow = this;
        count(waiter, 1);
    }

    void remove(Waiter waiter) {
        waiters.remove(waiter);
        waiter.flow = null;
        count(waiter, -1);
    }

    private void count(Waiter waiter, int sign) {
        if (!waiters.isEmpty()) {
            first = waiters.first();
            last = waiters.last();
        }
        for (int i = 0; i < amounts.length; i++) {
            amounts[i] += (double) sign * waiter.call.charges().get(i).step().amount();
        }
    }

    /** What its calls want of each of its queue's counters. */
    double[] wanted() {
        return ofQueue(i -> amounts[i]);
    }

    /** The part of that which later calls cannot pass. They can pass calls that another queue may yet hold up. */
    double[] wantedForSure() {
        return waitsInSeveralQueues
                ? ofQueue(i -> first().call.charges().get(i).step().amount())
                : wanted();
    }

    private double[] ofQueue(IntToDoubleFunction amount) {
        double[] wanted = new double[counters.size()];
        for (int i = 0; i < amounts.length; i++) {
            Need need = key.needs.get(i);
            int counter = need.holder.equals(queueClass.holder()) ? counters.indexOf(need.counter) : -1;
            if (counter >= 0) {
                wanted[counter] = amount.applyAsDouble(i);
            }
        }
        return wanted;
    }
}
