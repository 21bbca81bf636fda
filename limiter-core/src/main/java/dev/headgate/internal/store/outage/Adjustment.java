package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.Step;
import java.util.List;

/** Refunds and overruns that wait for Redis. */
final class Adjustment extends Delivery {
    private final List<Step> steps;
    private final Losses losses;

    Adjustment(List<Step> steps, Losses losses) {
        super(steps.get(0));
        this.steps = steps;
        this.losses = losses;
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
        steps.forEach(step -> losses.report(step, reason));
        return List.of();
    }
}
