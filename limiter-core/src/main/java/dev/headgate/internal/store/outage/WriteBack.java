package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Use of one counter that Redis has certainly not been charged for, on its way there.
 *
 * <p>While no copy may have been applied it is open: charges join it and refunds come off it. Once it is sent its amount
 * stands, and refunds wait for the reply. They then follow it to Redis, or come off it if it opens again.
 */
final class WriteBack extends Delivery {
    /** What all write-backs of a store share. Each is in {@code unfinished} until it has ended. */
    record Context(LongSupplier clock, Ticker ticker, int nodes, Losses losses, UnfinishedWriteBacks unfinished) {}

    private final Context context;
    private final Ledger ledger;
    private final PendingUsage pending;

    /** The step and the ledger's mark of the last attempt, unless it is open. */
    private @Nullable Step sent;

    private Ledger.@Nullable Mark mark;
    private long sentAtMicros;
    private final List<PendingUsage.Reduction> waiting = new ArrayList<>(0);
    private @Nullable AppliedCharge appliedCharge;
    private Losses.@Nullable Reason abandoned;

    WriteBack(Step near, Ledger ledger, Context context) {
        super(near);
        this.context = context;
        this.ledger = ledger;
        this.pending = new PendingUsage(near.meter(), context.nodes());
    }

    /** The caller holds the ledger's lock, from this to {@link #add}. */
    boolean isOpen() {
        return sent == null && abandoned == null;
    }

    PendingUsage.Entry add(long amount, long atMicros, long windowEnd) {
        return pending.add(amount, atMicros, windowEnd, context.clock().getAsLong());
    }

    List<Delivery> refund(PendingUsage.Entry entry, long amount) {
        synchronized (ledger) {
            PendingUsage.Reduction reduction =
                    pending.refund(entry, amount, sent == null ? context.clock().getAsLong() : sentAtMicros);
            if (appliedCharge != null) {
                return appliedCharge.refund(reduction.amount(), reduction.ofCall());
            }
            if (sent != null && abandoned != null) {
                context.losses().report(near, 0, reduction.amount(), abandoned);
            } else if (sent != null) {
                waiting.add(reduction);
            }
            return List.of();
        }
    }

    @Override
    List<Step> steps() {
        synchronized (ledger) {
            if (isOpen()) {
                sentAtMicros = context.clock().getAsLong();
                long amount = pending.at(sentAtMicros);
                if (amount == 0) {
                    abandoned = Losses.Reason.ENDED;
                    finish();
                } else {
                    sent = Step.record(near.meter(), near.key(), amount);
                    sent = near.meter().startsAtFirstUse() ? sent.lasting(windowEnd() - sentAtMicros) : sent;
                }
            }
            if (sent == null || abandoned != null) {
                return List.of();
            }
            mark = ledger.mark().carrying(sent.amount());
            return List.of(sent);
        }
    }

    @Override
    long lifeMicros() {
        synchronized (ledger) {
            return near.meter().kind() == Meter.Kind.FIXED_WINDOW
                    ? windowEnd() - context.clock().getAsLong()
                    : Long.MAX_VALUE;
        }
    }

    private long windowEnd() {
        return near.meter().startsAtFirstUse()
                ? pending.lastEnd()
                : near.meter().windowAround(sentAtMicros).end();
    }

    @Override
    long outstanding() {
        synchronized (ledger) {
            return sent != null ? sent.amount() : pending.at(context.clock().getAsLong());
        }
    }

    @Override
    boolean takesRoom() {
        return false;
    }

    @Override
    List<Delivery> applied(Outcome outcome, long sentMicros) {
        Reading reading = outcome.readings().get(0);
        Ticker ticker = context.ticker();
        synchronized (ledger) {
            ledger.heard(reading, Objects.requireNonNull(mark), ticker.micros());
            AppliedCharge inRedis = new AppliedCharge(
                    Objects.requireNonNull(sent), reading, inDoubtSinceMicros, sentMicros, ticker, context.losses());
            appliedCharge = inRedis;
            List<Delivery> refunds = new ArrayList<>();
            waiting.forEach(reduction -> refunds.addAll(inRedis.refund(reduction.amount(), reduction.ofCall())));
            finish();
            return refunds;
        }
    }

    @Override
    void failed() {
        synchronized (ledger) {
            if (inDoubtSinceMicros == NO_DOUBT) {
                sent = null;
                waiting.clear();
            }
        }
    }

    @Override
    List<Delivery> abandoned(Losses.Reason reason) {
        synchronized (ledger) {
            long refunds =
                    waiting.stream().mapToLong(PendingUsage.Reduction::amount).sum();
            context.losses().report(near, outstanding() - refunds, refunds, reason);
            abandoned = reason;
            finish();
            return List.of();
        }
    }

    private void finish() {
        waiting.clear();
        ledger.remove(this);
        context.unfinished().remove(this);
    }
}
