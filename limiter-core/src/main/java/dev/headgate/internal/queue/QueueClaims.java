package dev.headgate.internal.queue;

import dev.headgate.internal.policy.Charge;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a call that needs two busy limits from going back and forth between their queues until its time is up. When it
 * returns to a queue whose front it has reached before, it keeps its claim to the front of the one that it leaves.
 *
 * <p>No two calls with claims have a holder in common, so none waits for another's. It is guarded by the
 * {@link QueueTable}.
 */
final class QueueClaims {
    /** @param left the queue as it was, which may have ended since */
    record Claim(Waiter waiter, WaitQueue left) {}

    /** Each claim is here under all the holders of its call. */
    private final Map<Charge.Holder, Claim> byHolder = new ConcurrentHashMap<>();

    /** Needs no lock. */
    boolean involve(Charge.Holder holder) {
        return byHolder.containsKey(holder);
    }

    void add(Waiter waiter, WaitQueue left) {
        if (waiter.call.charges().stream().map(Charge::holder).noneMatch(this::involve)) {
            waiter.call.charges().forEach(charge -> byHolder.put(charge.holder(), new Claim(waiter, left)));
        }
    }

    /** The queue in which an earlier call, or one of a higher priority, has a claim to this charge's counter. */
    @Nullable
    WaitQueue against(Waiter waiter, Charge charge) {
        Claim claim = byHolder.isEmpty() ? null : byHolder.get(charge.holder());
        if (claim == null
                || Objects.equals(claim.waiter.flow, waiter.flow)
                || !claim.left.holder.equals(charge.holder())) {
            return null;
        }
        int lower = waiter.call.classUnder(charge.holder()).rank()
                - claim.waiter.call.classUnder(charge.holder()).rank();
        return (lower > 0 || (lower == 0 && claim.waiter.arrival < waiter.arrival))
                        && claim.left.readings.isBlocker(charge)
                ? claim.left
                : null;
    }

    /** The claim of a call of this flow, if there is one. */
    @Nullable
    Claim of(Flow flow) {
        Claim claim = byHolder.isEmpty() ? null : byHolder.get(flow.queueClass.holder());
        return claim != null && flow.equals(claim.waiter.flow) ? claim : null;
    }

    void remove(Claim claim) {
        claim.waiter.call.charges().forEach(charge -> byHolder.remove(charge.holder()));
    }
}
