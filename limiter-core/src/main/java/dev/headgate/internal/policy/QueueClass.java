package dev.headgate.internal.policy;

import dev.headgate.internal.model.Identity;
import org.jspecify.annotations.Nullable;

/**
 * A call's priority and tenant under one policy and key, which decide its place in that queue.
 *
 * @param rank of the priority, where 0 is the highest
 * @param priority its name, or null if the policy has none
 * @param tenant null if the call has none; all such calls take their turns together
 */
public record QueueClass(
        Charge.Holder holder,
        int rank,
        @Nullable String priority,
        @Nullable Identity tenant,
        int weight) {
    public boolean isHighestOfSeveral() {
        return rank == 0 && priority != null;
    }

    QueueClass under(Charge.Holder other) {
        return other.equals(holder) ? this : new QueueClass(other, rank, priority, tenant, weight);
    }

    static QueueClass plain(Charge.Holder holder) {
        return new QueueClass(holder, 0, null, null, 1);
    }
}
