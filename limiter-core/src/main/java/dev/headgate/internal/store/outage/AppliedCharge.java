package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Step.Receipt;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A charge that has reached Redis, and the way to refund a part of it.
 *
 * <p>That takes its receipt. If the reply was lost, and a second copy found the charge applied, there is none. The refund
 * is then a grant of no more than surely still counts. A grant would take other calls' entries out of a sliding log, so
 * there the refund is reported as lost, as it is where the window of the charge is not known.
 */
final class AppliedCharge {
    private final Step step;
    private final @Nullable Receipt receipt;
    private final long firstSentMicros;
    private final long endMicros;

    /** Whether a window turned between the first copy and the last, so that either may hold the charge. */
    private final boolean eitherWindow;

    private final Ticker ticker;
    private final Losses losses;

    /** The reading answers a copy that was sent at {@code sentMicros}. */
    AppliedCharge(Step step, Reading reading, long firstSentMicros, long sentMicros, Ticker ticker, Losses losses) {
        this.step = step;
        this.receipt = reading.receipt();
        this.firstSentMicros = Math.min(firstSentMicros, sentMicros);
        this.ticker = ticker;
        this.losses = losses;
        Meter meter = step.meter();
        long earliestInRedis = reading.atMicros() - (ticker.micros() - this.firstSentMicros);
        this.endMicros = switch (meter.kind()) {
            case FIXED_WINDOW, SLIDING_WINDOW -> sentMicros + leftOfWindowAt(earliestInRedis, reading);
            case BUCKET -> this.firstSentMicros + meter.refillMicros(step.amount());
            case SLIDING_LOG, SLOTS, LOCKOUT -> this.firstSentMicros + meter.windowMicros();
        };
        this.eitherWindow = meter.kind() == Meter.Kind.FIXED_WINDOW && endMicros <= sentMicros;
    }

    /** How long after a reading the window ends that held an earlier time. It is 0 or less if it may be over. */
    private static long leftOfWindowAt(long micros, Reading reading) {
        Meter meter = reading.meter();
        if (!meter.startsAtFirstUse()) {
            return meter.windowAround(micros).end() - reading.atMicros();
        }
        long began = reading.atMicros() + reading.wholeInMicros() - meter.windowMicros();
        return began <= micros ? reading.wholeInMicros() : 0;
    }

    /** Refunds {@code amount} of one call's part of the charge, which was {@code ofCall}. */
    List<Delivery> refund(long amount, long ofCall) {
        if (amount <= 0) {
            return List.of();
        }
        if (receipt != null) {
            Step refund = Step.refund(step.meter(), step.key(), amount, receipt.part(ofCall));
            return List.of(new Adjustment(refund, losses));
        }
        Meter.Kind kind = step.meter().kind();
        boolean turned = kind == Meter.Kind.SLIDING_WINDOW && ticker.micros() >= endMicros;
        if (turned || eitherWindow || (kind == Meter.Kind.SLIDING_LOG && step.isBilled())) {
            losses.report(step, 0, amount, Losses.Reason.NO_RECEIPT);
            return List.of();
        }
        return List.of(new Credit(Step.grant(step.meter(), step.key(), amount), ofCall));
    }

    private final class Credit extends Delivery {
        private final long ofCall;

        Credit(Step grant, long ofCall) {
            super(grant);
            this.ofCall = ofCall;
        }

        @Override
        List<Step> steps() {
            Meter meter = near.meter();
            long refilled = meter.kind() == Meter.Kind.BUCKET ? meter.refillIn(ticker.micros() - firstSentMicros) : 0;
            long amount = Math.min(near.amount(), ofCall - refilled);
            return amount <= 0 ? List.of() : List.of(Step.grant(meter, near.key(), amount));
        }

        @Override
        long lifeMicros() {
            return endMicros - ticker.micros();
        }

        @Override
        List<Delivery> abandoned(Losses.Reason reason) {
            // A sliding window's charge counts on after the window has turned.
            boolean stillCounts = reason == Losses.Reason.ENDED && near.meter().kind() == Meter.Kind.SLIDING_WINDOW;
            losses.report(near, stillCounts ? Losses.Reason.NO_RECEIPT : reason);
            return List.of();
        }
    }
}
