package dev.headgate.internal.store.outage;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The write-backs that have not ended, by policy, so that a flood makes room among its own. */
final class UnfinishedWriteBacks {
    private final Map<String, Set<Delivery>> byPolicy = new HashMap<>();
    private int size;

    synchronized void add(Delivery writeBack) {
        byPolicy.computeIfAbsent(policyOf(writeBack), policy -> new LinkedHashSet<>())
                .add(writeBack);
        size++;
    }

    synchronized void remove(Delivery writeBack) {
        Set<Delivery> ofPolicy = byPolicy.get(policyOf(writeBack));
        if (ofPolicy != null && ofPolicy.remove(writeBack)) {
            size--;
            byPolicy.remove(policyOf(writeBack), Set.of());
        }
    }

    synchronized int size() {
        return size;
    }

    /** The oldest few of the policy that has most. They go to the back, so that the next call sees others. */
    synchronized List<Delivery> oldestOfLargestPolicy(int count) {
        if (byPolicy.isEmpty()) {
            return List.of();
        }
        Set<Delivery> largest = Collections.max(byPolicy.values(), Comparator.comparingInt(Set::size));
        List<Delivery> oldest = largest.stream().limit(count).toList();
        oldest.forEach(largest::remove);
        largest.addAll(oldest);
        return oldest;
    }

    static String policyOf(Delivery delivery) {
        return delivery.near.meter().policy();
    }
}
