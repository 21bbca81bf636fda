package dev.headgate.internal.permit;

import dev.headgate.Policy;
import dev.headgate.internal.concurrent.Clocks;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.listener.Listeners;
import dev.headgate.internal.listener.Reports;
import dev.headgate.internal.model.Window;
import dev.headgate.internal.observe.Observers;
import dev.headgate.internal.policy.CallCost;
import dev.headgate.internal.store.Reservations;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows what calls cost, for the usage feed and for metrics. While neither listens, a call pays one look at a field.
 *
 * <p>Every call that is granted is reported, whatever becomes of its permit: some programs never close theirs.
 */
public final class Billing implements Bill.Audience {
    private static final Logger LOG = LoggerFactory.getLogger(Billing.class);

    private final Listeners listeners;
    private final Observers observers;
    private final LongSupplier clock;
    private final boolean feeds;
    private final DueBills open;
    private final DueBills unsettled;
    private final String idPrefix;
    private final AtomicLong reports = new AtomicLong();
    private final AtomicBoolean warnedOfOpenPermits = new AtomicBoolean();

    public Billing(Listeners listeners, Observers observers, Ticker ticker, LongSupplier clock) {
        this.listeners = listeners;
        this.observers = observers;
        this.clock = clock;
        this.feeds = listeners.takeUsage();
        this.idPrefix = feeds ? UUID.randomUUID() + "-" : "";
        this.open = new DueBills(ticker, Reservations.LIFE_MICROS, this::reportOpen);
        this.unsettled = new DueBills(ticker, Window.SECOND, this::report);
    }

    public boolean isOn() {
        return feeds || observers.countSpending();
    }

    /** Whether a listener takes the feed, which needs to hear of the end of every permit. */
    public boolean feeds() {
        return feeds;
    }

    /** It is counted if its cost has been given out as spent already. */
    DecidedPermit begin(CallCost call, boolean counted) {
        Bill bill = new Bill(call, counted, this, clock);
        if (feeds) {
            open.add(bill);
        }
        bill.begin();
        return bill;
    }

    /** Bills use that has already happened. */
    public void record(CallCost use) {
        if (isOn() && use.policy().mode() == Policy.Mode.ENFORCE) {
            Bill bill = new Bill(use, false, this, clock);
            bill.settle(use.cost());
            bill.close();
        }
    }

    @Override
    public void spent(CallCost call, String unit, long change) {
        observers.spent(call.policy().name(), call.plan(), unit, change);
    }

    @Override
    public void ended(Bill bill, boolean settled) {
        if (!feeds) {
            return;
        }
        open.remove(bill);
        if (settled) {
            unsettled.remove(bill);
            report(bill);
        } else {
            unsettled.add(bill);
        }
    }

    private void reportOpen(Bill bill) {
        if (warnedOfOpenPermits.compareAndSet(false, true)) {
            LOG.warn(
                    "A call under {} was reported to onUsage with its permit still open, so late and perhaps at its estimate. Close each permit when its call ends",
                    bill.call.policy().name());
        }
        report(bill);
    }

    /** Under the bill's lock, so that a correction never overtakes the report that it corrects. */
    private void report(Bill bill) {
        synchronized (bill) {
            Bill.Statement statement = bill.report(this::nextId);
            if (statement != null) {
                CallCost call = bill.call;
                listeners.tell(new Reports.OfUsage(
                        statement.isFirst() ? statement.firstId() : nextId(),
                        statement.isFirst() ? Optional.empty() : Optional.of(statement.firstId()),
                        Clocks.instant(statement.endedMicros()),
                        call.policy().name(),
                        call.source(),
                        call.who(),
                        Optional.ofNullable(call.plan()),
                        statement.costs()));
            }
        }
    }

    private String nextId() {
        return idPrefix + reports.incrementAndGet();
    }

    /** Reports all that is left, as it stands. */
    public void close() {
        unsettled.close();
        open.close();
    }
}
