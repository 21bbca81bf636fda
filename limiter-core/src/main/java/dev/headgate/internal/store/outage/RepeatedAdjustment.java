package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refunds and records that got no reply, to be sent again under their id. */
final class RepeatedAdjustment extends Delivery {
    private final List<Step> steps;
    private final @Nullable FallbackCharge[] records;
    private final Ticker ticker;
    private final Losses losses;

    /** Each step that is a record has its charge at the same index. */
    RepeatedAdjustment(List<Step> steps, @Nullable FallbackCharge[] records, Ticker ticker, Losses losses) {
        super(steps.get(0));
        this.steps = steps;
        this.records = records;
        this.ticker = ticker;
        this.losses = losses;
    }

    /** Notes that Redis has these records, and returns the refunds that waited for that. */
    static List<Delivery> refundsOf(
            @Nullable FallbackCharge[] records,
            Outcome outcome,
            long inDoubtSinceMicros,
            long sentMicros,
            Ticker ticker,
            Losses losses) {
        List<Delivery> refunds = new ArrayList<>(0);
        for (int i = 0; i < records.length; i++) {
            FallbackCharge record = records[i];
            if (record != null) {
                refunds.addAll(record.foundIn(new AppliedCharge(
                        record.step, outcome.readings().get(i), inDoubtSinceMicros, sentMicros, ticker, losses)));
            }
        }
        return refunds;
    }

    @Override
    List<Delivery> applied(Outcome outcome, long sentMicros) {
        return refundsOf(records, outcome, inDoubtSinceMicros, sentMicros, ticker, losses);
    }

    @Override
    List<Step> steps() {
        return steps;
    }

    @Override
    boolean isBilled() {
        return steps.stream().anyMatch(Step::isBilled);
    }

    @Override
    List<Delivery> abandoned(Losses.Reason reason) {
        for (int i = 0; i < records.length; i++) {
            FallbackCharge record = records[i];
            if (record == null) {
                losses.report(steps.get(i), reason);
            } else {
                record.giveUp(losses, reason);
            }
        }
        return List.of();
    }
}
