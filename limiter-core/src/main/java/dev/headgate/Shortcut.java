package dev.headgate;

import dev.headgate.internal.store.BucketHandle;
import dev.headgate.internal.store.BucketSnapshot;
import dev.headgate.internal.store.MemoryStore;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The short way for the commonest call: one request on one bucket in this JVM, from one source of keys.
 *
 * <p>It changes no answer. Its permit turns into the usual {@link Verdict} when it is asked for anything but the basics.
 */
final class Shortcut {
    private final BucketHandle buckets;
    private final Ledger ledger;
    private final Rulebook rulebook;
    private final Line line;
    private final int source;
    private final Meter meter;

    Shortcut(MemoryStore store, Ledger ledger, Rulebook rulebook, Line line, int source) {
        this.ledger = ledger;
        this.rulebook = rulebook;
        this.line = line;
        this.source = source;
        this.meter = line.meters().get(source);
        this.buckets = store.buckets(meter);
    }

    /** Whether every call under a policy costs one request on one bucket, never waits and raises no alert. */
    static boolean suits(Policy policy, List<Line> standard) {
        if (standard.size() != 1
                || policy.mode() != Policy.Mode.ENFORCE
                || policy.queue().isPresent()
                || policy.slowDown().isPresent()
                || policy.planSource() != null
                || policy.billingDaySource() != null
                || !policy.customers().isEmpty()
                || !policy.costs().isEmpty()) {
            return false;
        }
        Line line = standard.get(0);
        return line.meters().get(0).kind() == Meter.Kind.BUCKET
                && line.limit().unit().equals(Units.REQUESTS)
                && line.warned().isEmpty()
                && line.refused().isEmpty();
    }

    Line line() {
        return line;
    }

    Permit take(String key) {
        Ticket ticket = new Ticket(this, key);
        if (buckets.takeOne(key, ticket)) {
            return ticket;
        }
        Charge charge = charge(key);
        return verdict(charge, ledger.ask(List.of(charge)).join());
    }

    private Charge charge(String key) {
        return new Charge(line, new Identity(source, key, key, false), Step.take(meter, key, 1));
    }

    private Verdict verdict(Charge charge, Outcome outcome) {
        List<Charge> charges = List.of(charge);
        return outcome.applied()
                ? new Grant(ledger, new Order(rulebook, charges, List.of()), outcome, List.of())
                : new Verdict(charges, outcome);
    }

    /** It is 48 bytes, with none to spare. */
    private static final class Ticket extends BucketSnapshot implements Permit {
        private final Shortcut way;
        private final String key;
        private @Nullable Verdict whole;

        Ticket(Shortcut way, String key) {
            this.way = way;
            this.key = key;
        }

        private synchronized Verdict whole() {
            if (whole == null) {
                Charge charge = way.charge(key);
                whole = way.verdict(charge, new Outcome(applied(), false, List.of(reading(charge.step()))));
            }
            return whole;
        }

        @Override
        public boolean granted() {
            return applied();
        }

        @Override
        public long remaining() {
            return Math.max(0, way.meter.capacity() - used());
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
