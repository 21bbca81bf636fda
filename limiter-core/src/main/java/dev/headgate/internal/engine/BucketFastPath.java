package dev.headgate.internal.engine;

import dev.headgate.Cost;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.CallCost;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledLimit;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.memory.BucketHandle;
import dev.headgate.internal.store.memory.BucketSnapshot;
import dev.headgate.internal.store.memory.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The fast path for the commonest call: one request on one bucket in this JVM, from one source of keys.
 *
 * <p>It changes no answer. Its permit turns into the usual {@link DecidedPermit} when it is asked for anything but the basics.
 */
final class BucketFastPath {
    private static final Quantities ONE_REQUEST = Quantities.NONE.and(Units.REQUESTS, 1);

    private final BucketHandle buckets;
    private final PermitIssuer issuer;
    private final CompiledRules rules;
    private final CompiledLimit limit;
    private final int source;
    private final Meter meter;

    BucketFastPath(MemoryStore store, PermitIssuer issuer, CompiledRules rules, CompiledLimit limit, int source) {
        this.issuer = issuer;
        this.rules = rules;
        this.limit = limit;
        this.source = source;
        this.meter = limit.meters().get(source);
        this.buckets = store.buckets(meter);
    }

    Permit take(String key) {
        FastPermit permit = new FastPermit(this, key);
        if (buckets.takeOne(key, permit)) {
            return permit;
        }
        Charge charge = charge(key);
        return decided(charge, issuer.ask(List.of(charge)).join());
    }

    private Charge charge(String key) {
        return new Charge(limit, new Identity(source, key, key, false), Step.take(meter, key, 1));
    }

    private DecidedPermit decided(Charge charge, Outcome outcome) {
        List<Charge> charges = List.of(charge);
        return outcome.applied()
                ? issuer.grantedBefore(new ResolvedCall(rules, charges, costs(charge)), outcome)
                : new DecidedPermit(charges, outcome);
    }

    private List<CallCost> costs(Charge charge) {
        return issuer.billing().isOn()
                ? List.of(new CallCost(limit.policy(), meter.source(), charge.who(), null, ONE_REQUEST, Set.of()))
                : List.of();
    }

    /** It is 48 bytes, with none to spare. */
    private static final class FastPermit extends BucketSnapshot implements Permit, DecidedPermit.Deferred {
        private final BucketFastPath path;
        private final String key;
        private @Nullable DecidedPermit whole;

        FastPermit(BucketFastPath path, String key) {
            this.path = path;
            this.key = key;
        }

        @Override
        public synchronized DecidedPermit whole() {
            if (whole == null) {
                Charge charge = path.charge(key);
                whole = path.decided(charge, new Outcome(applied(), false, List.of(reading(charge.step()))));
            }
            return whole;
        }

        @Override
        public boolean granted() {
            return applied();
        }

        @Override
        public long remaining() {
            return Math.max(0, path.meter.capacity() - used());
        }

        @Override
        public Optional<Duration> retryAfter() {
            return applied() ? Optional.empty() : whole().retryAfter();
        }

        @Override
        public List<Usage> limits() {
            return whole().limits();
        }

        @Override
        public Optional<Usage> tightest() {
            return whole().tightest();
        }

        @Override
        public boolean degraded() {
            return false;
        }

        @Override
        public void settle(Cost actual) {
            whole().settle(actual);
        }

        @Override
        public void refund() {
            whole().refund();
        }

        @Override
        public void finish(int status) {
            whole().finish(status);
        }

        @Override
        public void close() {}

        @Override
        public String toString() {
            return whole().toString();
        }
    }
}
