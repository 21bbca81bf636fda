package dev.headgate.internal.store.tier;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The state of a counter that is busy or being refused: its leases, the one request that its callers can wait for, and
 * its pause or flood. Decisions read it without a lock.
 */
final class HotCounter {
    private static final Lease[] NONE = {};
    private static final long SECOND = 1_000_000;

    /** A saturated counter is left to refill until this time. */
    static final class Pause {
        final Meter meter;
        final long untilMicros;
        volatile boolean turnedAway;

        Pause(Meter meter, long untilMicros, boolean turnedAway) {
            this.meter = meter;
            this.untilMicros = untilMicros;
            this.turnedAway = turnedAway;
        }
    }

    private final AtomicReference<@Nullable CompletableFuture<Boolean>> inFlight = new AtomicReference<>();

    /** At most two, the older first. The array is replaced, never changed. */
    @SuppressWarnings("VolatileArray")
    private volatile Lease[] leases = NONE;

    private volatile @Nullable Pause pause;
    private volatile @Nullable FixedWindowFlood flood;
    private volatile int revocations;
    private volatile int trips;
    private volatile long tripsSinceMicros;

    /** Spends from a lease, and returns it. */
    @Nullable
    Lease spend(Step step, long now) {
        for (Lease lease : leases) {
            if (lease.meter() == step.meter() && lease.spend(step.amount(), now)) {
                return lease;
            }
        }
        return null;
    }

    /** Puts a refund into the lease that it came from, and returns that. */
    @Nullable
    Lease putBack(long amount, Receipt receipt) {
        for (Lease lease : leases) {
            if (lease.putBack(amount, receipt)) {
                return lease;
            }
        }
        return null;
    }

    @Nullable
    Lease newest() {
        Lease[] current = leases;
        return current.length == 0 ? null : current[current.length - 1];
    }

    long held() {
        long held = 0;
        for (Lease lease : leases) {
            held += lease.held();
        }
        return held;
    }

    int revocations() {
        return revocations;
    }

    /** Adds a lease that was asked for at this count of revocations. Returns the lease that must end, if one must. */
    synchronized @Nullable Lease add(Lease lease, int revocationsWhenSent) {
        if (revocationsWhenSent != revocations) {
            return lease;
        }
        Lease[] before = leases;
        leases = before.length == 0 ? new Lease[] {lease} : new Lease[] {before[before.length - 1], lease};
        return before.length == 2 ? before[0] : null;
    }

    synchronized void remove(Lease lease) {
        leases = Arrays.stream(leases).filter(other -> other != lease).toArray(Lease[]::new);
    }

    /** Gives up the leases, and any that is on its way. */
    synchronized Lease[] revoke() {
        revocations++;
        Lease[] before = leases;
        leases = NONE;
        return before;
    }

    /** The request to wait for. It completes with whether Redis answered. */
    @Nullable
    CompletableFuture<Boolean> inFlight() {
        return inFlight.get();
    }

    /** True if the caller is now the one who asks Redis, and must {@link #endRequest}. */
    boolean beginRequest() {
        return inFlight.get() == null && inFlight.compareAndSet(null, new CompletableFuture<>());
    }

    void endRequest(boolean answered) {
        Objects.requireNonNull(inFlight.getAndSet(null)).complete(answered);
    }

    @Nullable
    Pause pause() {
        return pause;
    }

    /** How long a take that no lease could serve must wait for the pause to end, or 0. */
    long pauseLeft(Step step, long now) {
        Pause current = pause;
        if (current == null
                || now >= current.untilMicros
                || current.meter != step.meter()
                || !LeaseRules.canPause(step)) {
            return 0;
        }
        if (!current.turnedAway) {
            current.turnedAway = true;
        }
        return current.untilMicros - now;
    }

    void pause(@Nullable Pause next) {
        pause = next;
    }

    @Nullable
    FixedWindowFlood flood() {
        return flood;
    }

    void flood(@Nullable FixedWindowFlood next) {
        flood = next;
    }

    /** Counts a trip to Redis that brought a refusal or a short lease, and returns how many there were this second. */
    synchronized int countTrip(long now) {
        if (trips(now) == 0) {
            tripsSinceMicros = now;
            trips = 0;
        }
        return ++trips;
    }

    int trips(long now) {
        return now - tripsSinceMicros < SECOND ? trips : 0;
    }
}
