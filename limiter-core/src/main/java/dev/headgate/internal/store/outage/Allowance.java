package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;

/** What a node admits to a counter that it has no reading of: a part of the limit, or one call, for each hour begun. */
final class Allowance {
    private static final long HOUR_MICROS = 3_600_000_000L;

    private final long sinceMicros;
    private long used;
    private long calls;

    Allowance(long now) {
        this.sinceMicros = now;
    }

    static long perHour(Meter meter) {
        return ExactMath.multiplyDivide(meter.capacity(), meter.outageAllowancePercent(), 100);
    }

    private long hours(long now) {
        return 1 + (now - sinceMicros) / HOUR_MICROS;
    }

    synchronized long left(Meter meter, long now) {
        return Math.max(0, ExactMath.multiplyDivide(perHour(meter), hours(now), 1) - used);
    }

    synchronized boolean admits(Step take, long now) {
        return calls < hours(now) || Math.max(take.amount(), take.need()) <= left(take.meter(), now);
    }

    long microsUntilMore(long now) {
        return sinceMicros + hours(now) * HOUR_MICROS - now;
    }

    synchronized void add(long amount, int moreCalls) {
        used = ExactMath.add(used, amount);
        calls += moreCalls;
    }
}
