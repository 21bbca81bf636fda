package dev.headgate.internal.store;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a limit's step stands in a request, and where the steps stand that a store must consider with it. All are
 * indexes, and the limit comes first.
 *
 * @param log the step on its log of {@link Reservations}, or {@link #NONE}
 * @param lockout the step on its key's {@linkplain Lockouts lock-out}, or {@link #NONE}
 */
public record Link(int limit, int log, int lockout) {
    public static final int NONE = -1;

    /** Most requests have none. */
    public static List<Link> among(List<Step> steps) {
        List<Link> links = List.of();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (isLinked(step)) {
                Meter meter = step.meter();
                links = links.isEmpty() ? new ArrayList<>() : links;
                links.add(new Link(
                        i, find(steps, meter.reservations(), step.key()), find(steps, meter.lockout(), step.key())));
            }
        }
        return links;
    }

    private static boolean isLinked(Step step) {
        Meter meter = step.meter();
        return step.operation() == Step.Operation.TAKE && (meter.startsAtFirstUse() || meter.lockout() != null);
    }

    static int find(List<Step> steps, @Nullable Meter meter, String key) {
        for (int i = 0; meter != null && i < steps.size(); i++) {
            if (steps.get(i).meter().id().equals(meter.id())
                    && steps.get(i).key().equals(key)) {
                return i;
            }
        }
        return NONE;
    }
}
