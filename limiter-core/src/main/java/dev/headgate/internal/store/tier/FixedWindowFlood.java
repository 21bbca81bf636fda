package dev.headgate.internal.store.tier;

import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import java.util.concurrent.atomic.LongAdder;

/**
 * The calls that press on a short fixed window once it is spent. If they amount to a flood, the next window is leased in
 * a few large parts, down to its last permit, instead of in ever smaller ones and then call by call.
 *
 * <p>Each part is no more than the flood asked for in half a lease's life, and the next is taken only if it was spent
 * within that life. So a flood that ends strands one part, for that long.
 */
final class FixedWindowFlood {
    /** A longer window turns so seldom that the calls for its last permits hardly count. */
    private static final long MAX_WINDOW_MICROS = 30_000_000;

    private static final int FEWEST_PARTS = 4;
    private static final int MOST_PARTS = 16;

    private final Meter meter;
    private final long sinceMicros;
    private final long turnMicros;
    private final LongAdder turnedAway = new LongAdder();
    private volatile long lapsesMicros;

    /** Begins at a reading of a window that has no room for the take. */
    FixedWindowFlood(Reading spent, long now) {
        this.meter = spent.meter();
        this.sinceMicros = now;
        this.turnMicros = now + spent.wholeInMicros();
        this.lapsesMicros = turnMicros + Lease.lifeMicros(meter);
    }

    static boolean suits(Step take) {
        Meter meter = take.meter();
        return meter.kind() == Meter.Kind.FIXED_WINDOW
                && !meter.startsAtFirstUse()
                && meter.windowMicros() <= MAX_WINDOW_MICROS
                && LeaseRules.suits(take)
                && meter.capacity() / MOST_PARTS >= take.amount();
    }

    void turnedAway(Step take) {
        turnedAway.add(Math.min(take.amount(), meter.capacity() / MOST_PARTS));
    }

    boolean hasTurned(long now) {
        return now >= turnMicros;
    }

    /** How much to lease for a take after the turn, or 0 if there was no flood or it is over. */
    long part(Step take, int nodes, long now) {
        if (take.meter() != meter || now >= lapsesMicros || !suits(take)) {
            return 0;
        }
        long asked = Math.max(0, Math.min(ExactMath.MAX_USED, turnedAway.sum()));
        long forecast =
                ExactMath.multiplyDivide(asked, Lease.lifeMicros(meter) / 2, Math.max(1, turnMicros - sinceMicros));
        if (forecast < meter.capacity() / MOST_PARTS) {
            return 0;
        }
        int parts = Math.max(FEWEST_PARTS, Math.min(MOST_PARTS, nodes));
        return Math.min(forecast, ExactMath.multiplyDivideUp(meter.capacity(), 1, parts));
    }

    /** Hears of a part that left room in the window. */
    void leased(long sentMicros) {
        lapsesMicros = Math.min(sentMicros + Lease.lifeMicros(meter), turnMicros + meter.windowMicros());
    }
}
