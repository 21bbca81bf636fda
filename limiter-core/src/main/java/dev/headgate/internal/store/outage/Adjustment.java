package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.Step;
import java.util.List;

/** A refund that waits for Redis. */
final class Adjustment extends Delivery {
    private final Losses losses;

    Adjustment(Step refund, Losses losses) {
        super(refund);
        this.losses = losses;
    }

    @Override
    List<Step> steps() {
        return List.of(near);
    }

    @Override
    List<Delivery> abandoned(Losses.Reason reason) {
        losses.report(near, reason);
        return List.of();
    }
}
