package dev.headgate.internal.annotation;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Cost;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.model.Login;
import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.permit.DecidedPermit;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that the filters have granted a request, as one permit. A forward or a second filter adds to it.
 *
 * <p>What limited methods pass on adds up, and is what the request costs in those units unless it is settled itself.
 */
public final class RequestPermit implements Permit {
    private static final Logger LOG = LoggerFactory.getLogger(RequestPermit.class);
    private static final AtomicBoolean WARNED_OF_FREE_WORK = new AtomicBoolean();

    private volatile List<Permit> parts = List.of();
    private Quantities passedOn = Quantities.NONE;
    private volatile boolean refusedInPart;
    private volatile boolean settled;
    private volatile boolean kept;
    private volatile boolean closed;

    public void add(Permit granted) {
        Quantities soFar;
        synchronized (this) {
            parts = parts.isEmpty()
                    ? List.of(granted)
                    : Stream.concat(parts.stream(), Stream.of(granted)).toList();
            soFar = passedOn;
        }
        if (!soFar.isEmpty()) {
            DecidedPermit.of(granted).propose(soFar);
        }
    }

    void passOn(Quantities more) {
        Quantities soFar;
        synchronized (this) {
            passedOn = passedOn.plus(more);
            soFar = passedOn;
        }
        decided().forEach(part -> part.propose(soFar));
    }

    /** Notes that a part of the request was refused, so that the work which it reserved for will not be done. */
    public void giveEstimatesBack() {
        refusedInPart = true;
        decided().forEach(DecidedPermit::giveEstimatesBack);
    }

    void noteLogin(Login login) {
        decided().forEach(part -> part.noteLogin(login));
    }

    private synchronized boolean costsNothing() {
        return !settled && passedOn.isEmpty() && decided().stream().anyMatch(DecidedPermit::hasEstimates);
    }

    private List<DecidedPermit> decided() {
        return parts.stream().map(DecidedPermit::of).toList();
    }

    @Override
    public void settle(Cost actual) {
        Quantities real = API.unwrap(actual);
        checkUnits(real);
        settled = true;
        decided().forEach(part -> part.settle(real));
    }

    /** The filters may have different limiters, and a unit is a mistake only if none of them knows it. */
    Quantities unknownOf(Quantities cost) {
        List<DecidedPermit> all = decided();
        return Quantities.NONE.with(cost, unit -> all.stream().noneMatch(part -> part.knows(unit)));
    }

    void checkUnits(Quantities cost) {
        Quantities unknown = unknownOf(cost);
        decided().forEach(part -> part.checkUnits(unknown));
    }

    @Override
    public boolean granted() {
        return true;
    }

    @Override
    public long remaining() {
        return tightest().map(Usage::remaining).orElse(Long.MAX_VALUE);
    }

    @Override
    public Optional<Duration> retryAfter() {
        return Optional.empty();
    }

    @Override
    public List<Usage> limits() {
        return parts.stream().flatMap(part -> part.limits().stream()).toList();
    }

    @Override
    public Optional<Usage> tightest() {
        return parts.stream().flatMap(part -> part.tightest().stream()).min(Comparator.comparingLong(Usage::callsLeft));
    }

    @Override
    public boolean degraded() {
        return parts.stream().anyMatch(Permit::degraded);
    }

    @Override
    public void refund() {
        closed = true;
        parts.forEach(Permit::refund);
    }

    /** Warns, once, of a request that succeeds after its estimates were given back. */
    public void checkEnd(int status) {
        if (refusedInPart && status < 400 && costsNothing() && WARNED_OF_FREE_WORK.compareAndSet(false, true)) {
            LOG.warn(
                    "A request was answered with {} after a limited method in it had been refused, so its estimates were given back. If it does its work all the same, settle the real cost with RateLimitFilter.permit(request).settle",
                    status);
        }
    }

    /** Leaves it to the application to close this permit, if the request succeeds. */
    public Permit keep() {
        kept = true;
        return this;
    }

    public boolean wasKept() {
        return kept;
    }

    /** Whether one of the request's permits is a part of this, and the application is still to close it. */
    public boolean keeps(Permit part) {
        return kept && !closed && parts.contains(part);
    }

    @Override
    public void finish(int status) {
        closed = true;
        parts.forEach(part -> part.finish(status));
    }

    @Override
    public void close() {
        closed = true;
        parts.forEach(Permit::close);
    }

    @Override
    public String toString() {
        return "granted " + limits();
    }
}
