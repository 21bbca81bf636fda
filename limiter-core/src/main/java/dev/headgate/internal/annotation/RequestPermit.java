package dev.headgate.internal.annotation;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Cost;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.permit.DecidedPermit;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that the filters have granted a request, as one permit. A forward or a second filter adds to it.
 *
 * <p>What limited methods pass on adds up, and is what the request costs in those units unless it is settled itself.
 */
public final class RequestPermit implements Permit {
    private volatile List<Permit> parts = List.of();
    private Quantities passedOn = Quantities.NONE;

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

    void giveEstimatesBack() {
        decided().forEach(DecidedPermit::giveEstimatesBack);
    }

    private List<DecidedPermit> decided() {
        return parts.stream().map(DecidedPermit::of).toList();
    }

    @Override
    public void settle(Cost actual) {
        Quantities real = API.unwrap(actual);
        List<DecidedPermit> all = decided();
        // The filters may have different limiters, and a unit is a mistake only if none of them knows it.
        Quantities unknown = Quantities.NONE.with(real, unit -> all.stream().noneMatch(part -> part.knows(unit)));
        all.forEach(part -> part.checkUnits(unknown));
        all.forEach(part -> part.settle(real));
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
        parts.forEach(Permit::refund);
    }

    @Override
    public void finish(int status) {
        parts.forEach(part -> part.finish(status));
    }

    @Override
    public void close() {
        parts.forEach(Permit::close);
    }

    @Override
    public String toString() {
        return "granted " + limits();
    }
}
