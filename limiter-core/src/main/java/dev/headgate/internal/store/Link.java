package dev.headgate.internal.store;

import java.util.ArrayList;
import java.util.List;

/**
 * Where a limit's step stands in a request, and where the steps stand that a store must consider with it. All are
 * indexes, and the limit comes first.
 *
 * @param log the step on its log of {@link Reservations}, or {@link #NONE}
 */
public record Link(int limit, int log) {
    public static final int NONE = -1;

    /** Most requests have none. */
    public static List<Link> among(List<Step> steps) {
        List<Link> links = List.of();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (step.operation() == Step.Operation.TAKE && step.meter().startsAtFirstUse()) {
                links = links.isEmpty() ? new ArrayList<>() : links;
                links.add(new Link(i, find(steps, step.meter().reservations(), step.key())));
            }
        }
        return links;
    }

    private static int find(List<Step> steps, Meter meter, String key) {
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i).meter().id().equals(meter.id())
                    && steps.get(i).key().equals(key)) {
                return i;
            }
        }
        return NONE;
    }
}
