package dev.headgate.internal.store.outage;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A take that was sent under an id and got no reply. Recording it under that id leaves it in Redis exactly once. */
final class RepeatedTake extends Delivery {
    private final List<Step> takes;
    private final @Nullable FallbackCharge[] charges;
    private final LongSupplier clock;
    private final Ticker ticker;
    private final Losses losses;

    /** There is a charge for each take that has an amount and is not on slots. */
    RepeatedTake(
            List<Step> takes, @Nullable FallbackCharge[] charges, LongSupplier clock, Ticker ticker, Losses losses) {
        super(takes.get(0));
        this.takes = takes;
        this.charges = charges;
        this.clock = clock;
        this.ticker = ticker;
        this.losses = losses;
    }

    @Override
    synchronized List<Step> steps() {
        List<Step> records = new ArrayList<>(takes.size());
        for (int i = 0; i < charges.length; i++) {
            Step take = takes.get(i);
            FallbackCharge charge = charges[i];
            if (charge != null
                    && take.meter().kind() == Meter.Kind.FIXED_WINDOW
                    && clock.getAsLong() >= charge.windowEnd()) {
                charge.giveUp(losses, Losses.Reason.ENDED);
                charges[i] = null;
            }
            Step record = Step.record(take.meter(), take.key(), charges[i] == null ? 0 : take.amount());
            records.add(
                    charge != null && take.meter().startsAtFirstUse()
                            ? record.lasting(charge.windowEnd() - clock.getAsLong())
                            : record);
        }
        return records;
    }

    @Override
    synchronized List<Delivery> applied(Outcome outcome, long sentMicros) {
        List<Delivery> refunds = new ArrayList<>();
        for (int i = 0; i < charges.length; i++) {
            FallbackCharge charge = charges[i];
            if (charge != null) {
                Reading reading = outcome.readings().get(i);
                refunds.addAll(charge.foundIn(
                        new AppliedCharge(charge.step, reading, inDoubtSinceMicros, sentMicros, ticker, losses)));
            }
        }
        return refunds;
    }

    @Override
    synchronized List<Delivery> abandoned(Losses.Reason reason) {
        for (FallbackCharge charge : charges) {
            if (charge != null) {
                charge.giveUp(losses, reason);
            }
        }
        return List.of();
    }
}
