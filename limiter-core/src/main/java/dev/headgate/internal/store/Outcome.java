package dev.headgate.internal.store;

import java.util.List;

/**
 * What became of a call's steps.
 *
 * @param applied true if all of them were applied, false if none was
 * @param degraded whether this node answered in place of Redis
 * @param readings one for each step, in their order
 */
public record Outcome(boolean applied, boolean degraded, List<Reading> readings) {
    /** Whether a key that is locked out is among the reasons for a refusal. */
    public boolean metLockout() {
        return !applied && readings.stream().anyMatch(reading -> reading.lockout() != null);
    }
}
