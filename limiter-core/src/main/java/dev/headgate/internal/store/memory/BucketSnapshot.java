package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;

/**
 * A bucket just after one permit was asked of it, in 24 bytes. Most callers want to know only whether it was granted, so
 * the divisions and the objects of a {@link Reading} are put off until somebody asks for one.
 *
 * <p>A permit extends this, so that a decision allocates one object.
 */
public abstract class BucketSnapshot {
    private static final int REFUSED = -1;

    private long time;
    private int used;
    private int refilled;
    private int mark;
    private int generationAge;

    /** Whether the quantities, and each of them plus one, can be written down. */
    static boolean holds(long one, long other) {
        return one >= 0 && other >= 0 && Math.max(one, other) < Integer.MAX_VALUE;
    }

    final void write(long time, long used, long refilled, boolean refused, long added, long generation) {
        this.time = time;
        this.used = (int) used;
        this.refilled = (int) refilled;
        this.mark = refused ? REFUSED : (int) added;
        this.generationAge = (int) (time - generation);
    }

    protected final boolean applied() {
        return mark != REFUSED;
    }

    protected final long used() {
        return used;
    }

    /** What {@code Store.apply} would have answered to this take. */
    protected final Reading reading(Step take) {
        Bucket then = new Bucket(take.meter(), time, used, refilled);
        return applied()
                ? then.read(take.meter(), 0, new Receipt(time - generationAge, mark, time, 1, false))
                : then.read(take.meter(), then.check(take, time), null);
    }
}
