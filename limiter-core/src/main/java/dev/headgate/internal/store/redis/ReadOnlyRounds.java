package dev.headgate.internal.store.redis;

import java.util.function.LongSupplier;

/** Paces and counts a client's attempts to get away from a read-only server. */
public final class ReadOnlyRounds {
    public static final long PACE_MICROS = 1_000_000;

    /** A failover takes less than this many rounds. */
    public static final int ROUNDS_TO_REPORT = 15;

    /** What to log from then on. */
    public static final String REPORT =
            "Redis is still read-only on new connections, so its address leads to a replica."
                    + " Give the address of the primary, not a reader endpoint";

    /** After this long without a read-only answer, the rounds are counted anew. */
    private static final long QUIET_MICROS = 5 * PACE_MICROS;

    private final LongSupplier clockMicros;
    private long lastRoundMicros;
    private int rounds;

    public ReadOnlyRounds(LongSupplier clockMicros) {
        this.clockMicros = clockMicros;
        this.lastRoundMicros = clockMicros.getAsLong() - PACE_MICROS;
    }

    /** The number of the round, or 0 if it is too soon for one. */
    public synchronized int begin() {
        long sinceMicros = clockMicros.getAsLong() - lastRoundMicros;
        if (sinceMicros < PACE_MICROS) {
            return 0;
        }
        lastRoundMicros += sinceMicros;
        rounds = sinceMicros > QUIET_MICROS ? 1 : rounds + 1;
        return rounds;
    }
}
