package dev.headgate.internal.annotation;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Cost;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.permit.DecidedPermit;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The permit of a limited method in a request, which passes on to the request the units that it does not count. A method
 * that the request has paid for counts none itself.
 */
final class MethodPermit implements Permit {
    private final Permit own;
    private final RequestPermit request;
    private final AtomicBoolean settled = new AtomicBoolean();

    MethodPermit(Permit own, RequestPermit request) {
        this.own = own;
        this.request = request;
    }

    @Override
    public void settle(Cost actual) {
        Quantities real = API.unwrap(actual);
        Quantities rest = real;
        if (own instanceof RequestPermit) {
            request.checkUnits(real);
        } else {
            DecidedPermit decided = DecidedPermit.of(own);
            decided.checkUnits(request.unknownOf(real));
            decided.settle(real);
            rest = Quantities.NONE.with(real, unit -> !decided.counts(unit));
        }
        if (settled.compareAndSet(false, true) && !rest.isEmpty()) {
            request.passOn(rest);
        }
    }

    @Override
    public void refund() {
        settled.set(true);
        own.refund();
    }

    @Override
    public boolean granted() {
        return own.granted();
    }

    @Override
    public long remaining() {
        return own.remaining();
    }

    @Override
    public Optional<Duration> retryAfter() {
        return own.retryAfter();
    }

    @Override
    public List<Usage> limits() {
        return own.limits();
    }

    @Override
    public Optional<Usage> tightest() {
        return own.tightest();
    }

    @Override
    public boolean degraded() {
        return own.degraded();
    }

    @Override
    public void finish(int status) {
        own.finish(status);
    }

    @Override
    public void close() {
        own.close();
    }

    @Override
    public String toString() {
        return own.toString();
    }
}
