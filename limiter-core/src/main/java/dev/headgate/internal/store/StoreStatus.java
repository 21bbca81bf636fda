package dev.headgate.internal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of a store, for an operator.
 *
 * @param shared whether the counters are in Redis
 * @param outage which breakers are open and why, or null if none is
 * @param keys the counters that this JVM holds, or knows something about
 * @param evicted how many were forgotten for want of room while in use
 * @param losses by limit, what could not be brought to Redis since the start
 */
public record StoreStatus(boolean shared, @Nullable String outage, long keys, long evicted, List<Loss> losses) {
    /**
     * Amounts by which a limit's counters may be wrong, as they are stored: money is in millionths.
     *
     * @param limit the series of its counters
     * @param count how many amounts these are the sums of
     */
    public record Loss(String limit, long count, long uncharged, long unrefunded) {
        public Loss plus(Loss other) {
            return new Loss(
                    limit,
                    count + other.count,
                    ExactMath.add(uncharged, other.uncharged),
                    ExactMath.add(unrefunded, other.unrefunded));
        }
    }

    public StoreStatus(boolean shared, @Nullable String outage, long keys, long evicted) {
        this(shared, outage, keys, evicted, List.of());
    }
}
