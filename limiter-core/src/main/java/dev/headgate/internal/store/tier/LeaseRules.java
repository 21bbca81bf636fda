package dev.headgate.internal.store.tier;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;

/** Which takes a lease can serve, and for how long a flooded counter is left to refill. */
final class LeaseRules {
    /** A counter is flooded once this many trips in a second have brought a refusal or a short lease. */
    static final int TRIPS_OF_A_FLOOD = 6;

    static final long MAX_PAUSE_MICROS = 100_000;

    private static final long MIN_LIFE_MICROS = 5_000;

    private LeaseRules() {}

    /**
     * Whether a take is of a sort that a lease can serve. A key that can be locked out has none: a lease would pass a
     * lock-out, and one on another node would make the limit look spent.
     */
    static boolean suits(Step step) {
        Meter meter = step.meter();
        return step.amount() > 0
                && step.need() == step.amount()
                && !step.reserves()
                && !meter.exact()
                && meter.lockout() == null
                && meter.kind() != Meter.Kind.SLOTS
                && meter.kind() != Meter.Kind.SLIDING_LOG
                && Lease.lifeMicros(meter) >= MIN_LIFE_MICROS;
    }

    /** Whether a take's counter refills so fast that remembering a refusal would save few trips. */
    static boolean canPause(Step step) {
        return suits(step)
                && step.meter().kind() != Meter.Kind.FIXED_WINDOW
                && step.meter().refillMicros(step.amount()) < pauseMicros(step.meter());
    }

    /** Short enough that a bucket does not fill up meanwhile, and that little is left when a sliding window turns. */
    static long pauseMicros(Meter meter) {
        long parts = meter.kind() == Meter.Kind.BUCKET ? 4 : 16;
        return Math.min(
                Math.min(MAX_PAUSE_MICROS, Lease.lifeMicros(meter)), meter.refillMicros(meter.capacity()) / parts);
    }
}
