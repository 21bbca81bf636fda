package dev.headgate.internal.permit;

import dev.headgate.Cost;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.model.Login;
import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** A store's answer to a call's charges, read as a permit that has nothing to give back. */
public class DecidedPermit implements Permit {
    public static final DecidedPermit UNLIMITED = new DecidedPermit(List.of(), new Outcome(true, false, List.of()));
    public static final DecidedPermit UNAVAILABLE = new DecidedPermit(List.of(), new Outcome(false, false, List.of()));

    /** Nobody knows when Redis will be back, so a call that is denied for want of it is told to look again soon. */
    private static final long OUTAGE_RETRY_MICROS = 1_000_000;

    private final List<Charge> charges;
    private final Outcome outcome;

    public DecidedPermit(List<Charge> charges, Outcome outcome) {
        this.charges = charges;
        this.outcome = outcome;
    }

    public final List<Charge> charges() {
        return charges;
    }

    public final Outcome outcome() {
        return outcome;
    }

    /** A permit that puts off being made whole until somebody needs that. */
    public interface Deferred {
        DecidedPermit whole();
    }

    /** A permit that a limiter gave, with what adapters can do to it. */
    public static DecidedPermit of(Permit permit) {
        return permit instanceof Deferred deferred ? deferred.whole() : (DecidedPermit) permit;
    }

    @Override
    public boolean granted() {
        return outcome.applied();
    }

    @Override
    public long remaining() {
        int tightest = tightestIndex();
        return tightest < 0 ? Long.MAX_VALUE : reading(tightest).remaining();
    }

    @Override
    public Optional<Duration> retryAfter() {
        long wait = waitMicros();
        return wait == 0 || wait == Reading.NEVER
                ? Optional.empty()
                : Optional.of(Duration.of(wait, ChronoUnit.MICROS));
    }

    long waitMicros() {
        long wait = 0;
        for (Reading reading : outcome.readings()) {
            wait = Math.max(wait, reading.waitMicros());
        }
        return wait == 0 && !granted() ? OUTAGE_RETRY_MICROS : wait;
    }

    @Override
    public List<Usage> limits() {
        List<Usage> limits = new ArrayList<>(charges.size());
        for (int i = 0; i < charges.size(); i++) {
            if (reading(i).known()) {
                limits.add(usage(i));
            }
        }
        return Collections.unmodifiableList(limits);
    }

    @Override
    public Optional<Usage> tightest() {
        int tightest = tightestIndex();
        return tightest < 0 ? Optional.empty() : Optional.of(usage(tightest));
    }

    private int tightestIndex() {
        int tightest = -1;
        for (int i = 0; i < charges.size(); i++) {
            if (reading(i).known() && (tightest < 0 || isTighter(i, tightest))) {
                tightest = i;
            }
        }
        return tightest;
    }

    private boolean isTighter(int one, int other) {
        if (reading(one).waitMicros() != reading(other).waitMicros()) {
            return reading(one).waitMicros() > reading(other).waitMicros();
        }
        if (callsLeft(one) != callsLeft(other)) {
            return callsLeft(one) < callsLeft(other);
        }
        return reading(one).wholeInMicros() > reading(other).wholeInMicros();
    }

    private long callsLeft(int index) {
        return reading(index).callsLeft(charges.get(index).step().amount());
    }

    public Reading reading(int index) {
        return outcome.readings().get(index);
    }

    private Usage usage(int index) {
        return charges.get(index).usage(reading(index));
    }

    @Override
    public boolean degraded() {
        return outcome.degraded();
    }

    /** Whether a limit that is enforced on this call counts the unit. */
    public final boolean counts(String unit) {
        return charges.stream()
                .anyMatch(charge ->
                        !charge.isSlot() && charge.limit().definition().unit().equals(unit));
    }

    /** Whether it reserves anything but requests. */
    public final boolean hasEstimates() {
        return charges.stream().anyMatch(DecidedPermit::isEstimate);
    }

    static boolean isEstimate(Charge charge) {
        return charge.step().reserves() && !charge.limit().definition().unit().equals(Units.REQUESTS);
    }

    /** Whether any policy of the permit's limiter counts the unit. */
    public boolean knows(String unit) {
        return false;
    }

    /** Throws if the permit's limiter does not {@linkplain #knows know} a unit, and the permit can be settled at all. */
    public void checkUnits(Quantities cost) {}

    /** As {@link #settle(Cost)}, leaving out the units that it does not count, whether or not they are known. */
    public void settle(Quantities real) {}

    /** Says what the call has cost so far. That applies once the permit is closed, unless a settlement replaces it. */
    public void propose(Quantities soFar) {}

    /** {@linkplain #propose Proposes} that the estimates, in any unit but requests, cost nothing. */
    public void giveEstimatesBack() {}

    /** Sets who hears of its settlement and its end. It must not have been handed out yet. */
    public void watch(List<PermitWatcher> watchers) {}

    /** Notes what came of a password, for when the permit is finished. */
    public void noteLogin(Login login) {}

    /** As {@link #finish}, without closing the permit. */
    public void refundFor(int status) {}

    @Override
    public void settle(Cost actual) {}

    @Override
    public void refund() {}

    @Override
    public void finish(int status) {}

    @Override
    public void close() {}

    @Override
    public String toString() {
        return (granted() ? "granted" : "refused") + (degraded() ? " without Redis " : " ") + limits();
    }
}
