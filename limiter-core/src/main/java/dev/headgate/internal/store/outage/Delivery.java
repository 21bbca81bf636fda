package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.Step;
import java.util.List;

/**
 * Something that Redis must be told, at most once. The {@link Outbox} makes one attempt at a time, and ends a delivery
 * with {@link #applied} or {@link #abandoned}, unless it has no steps left. Both return what is to be delivered next.
 */
abstract class Delivery {
    static final long NO_DOUBT = Long.MAX_VALUE;

    /** A step on its first counter, which says where it goes. */
    final Step near;

    /** The id of the last attempt, which is kept while that is in doubt. */
    volatile long id = Remote.ONCE;

    /** When the first copy that may have been applied was sent. */
    volatile long inDoubtSinceMicros = NO_DOUBT;

    Delivery(Step near) {
        this.near = near;
    }

    /** Notes that a copy was sent under this id, and that no reply came. */
    final Delivery inDoubt(long sentId, long sentMicros) {
        id = sentId;
        inDoubtSinceMicros = Math.min(inDoubtSinceMicros, sentMicros);
        return this;
    }

    /** Begins an attempt. Every attempt names the same counters, since Redis keeps an id beside them. */
    abstract List<Step> steps();

    /** For how much longer these steps belong to the current window. */
    long lifeMicros() {
        return Long.MAX_VALUE;
    }

    /** How much use it stands for that Redis may not have. */
    long outstanding() {
        return 0;
    }

    /** Whether it is one of the refunds and settlements, whose number the outbox bounds. */
    boolean takesRoom() {
        return true;
    }

    /** Whether a caller pays for any of it. */
    boolean isBilled() {
        return near.isBilled();
    }

    List<Delivery> applied(Outcome outcome, long sentMicros) {
        return List.of();
    }

    /** An attempt has failed, and another will follow. */
    void failed() {}

    abstract List<Delivery> abandoned(Losses.Reason reason);
}
