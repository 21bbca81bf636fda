package dev.headgate.internal.store.tier;

import java.util.HashSet;
import java.util.Set;

/** What Redis applied for one simulated node on one counter, beside what its callers were told. */
final class SimulatedAccount {
    long debited;
    long returned;
    long recorded;

    /** Refunds of write-backs, which are known by the time in their receipt. */
    long unrecorded;

    final Set<Long> recordedAt = new HashSet<>();

    /** Admitted on Redis's word, less the refunds asked for. */
    long firm;

    /** All that callers were charged, less the refunds asked for. */
    long told;

    /** Overruns, and takes that the fallback admitted and Redis has not applied. */
    long mayBeRecorded;

    /** Debits whose reply was lost, and refunds of degraded charges, which can be dropped. */
    long mayBeStranded;

    /** Takes that were lost on the way, which cannot safely be charged again. */
    long mayBeMissing;
}
