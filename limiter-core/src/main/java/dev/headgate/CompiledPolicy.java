package dev.headgate;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One policy as one limiter applies it: it finds whom a call counts, under which limits and at what cost. */
final class CompiledPolicy {
    /** Kept here by {@link FastPaths}. */
    volatile BucketFastPath @Nullable [] fastPaths;

    private final Policy policy;
    private final KeyExtractor keys;
    private final CostExtractor costs;
    private final PlanChooser plans;
    private final CompiledLimit pause;

    CompiledPolicy(Policy policy, boolean held, Rules rules, SourceExtractor extractor) {
        this.policy = policy;
        this.keys =
                new KeyExtractor(policy.keyExpression(), extractor, rules.http().ipv6Prefix());
        this.costs = new CostExtractor(policy.costs(), extractor);
        LimitCompiler compiler = new LimitCompiler(policy, held, keys.sources(), rules.zone());
        this.plans = new PlanChooser(policy, keys, extractor, compiler);
        this.pause = compiler.pause();
    }

    Policy policy() {
        return policy;
    }

    KeyExtractor keys() {
        return keys;
    }

    /** The policy's only limit, if it suits a {@link BucketFastPath}. */
    @Nullable
    CompiledLimit fastPathLimit() {
        return plans.fastPathLimit();
    }

    /** Adds what the call must be charged. */
    void charge(Call.Part part, List<Charge> charges) {
        Identity who = keys.identify(part);
        for (CompiledLimit limit : plans.choose(part, who)) {
            new Charge(limit, who, take(limit, who, part)).addTo(charges);
        }
    }

    /** A charge of nothing, which fits only while the caller's gates are not paused. */
    Charge pause(Call.Part part) {
        Identity who = keys.identify(part);
        return new Charge(pause, who, Step.take(pause.meter(who), who.key(), 0, 1));
    }

    private Step take(CompiledLimit limit, Identity who, Call.Part part) {
        Meter meter = limit.meter(who);
        if (limit.definition().isConcurrent()) {
            return Step.takeSlot(meter, who.key(), HeldSlots.newId());
        }
        long cost = costs.read(limit.definition().unit(), part);
        // A cost that will only be known afterwards passes while anything at all is left.
        return cost == Cost.UNSTATED ? Step.take(meter, who.key(), 0, 1) : Step.take(meter, who.key(), cost);
    }

    /** A look at each of the caller's counters: under their plan and, if asked, under every plan that is listed. */
    List<Charge> counters(Call.Part part, boolean ofEveryPlan) {
        Identity who = keys.identify(part);
        return peeks(who, limits(who, part), ofEveryPlan);
    }

    List<CompiledLimit> limits(Identity who, Call.Part part) {
        return plans.choose(part, who);
    }

    /** The limits of a caller of whom nothing is known but the key and, perhaps, the plan. */
    List<CompiledLimit> limits(Identity who, @Nullable Plan plan) {
        return limits(who, new Call.Part(policy.name(), policy, who.key(), new Caller() {}, Cost.NONE, plan));
    }

    /** As {@link #counters}, for a caller whose limits are known. */
    List<Charge> peeks(Identity who, List<CompiledLimit> own, boolean ofEveryPlan) {
        List<CompiledLimit> limits = new ArrayList<>(own);
        if (ofEveryPlan) {
            limits.addAll(plans.all());
        }
        return limits.stream()
                .map(limit -> new Charge(limit, who, Step.peek(limit.meter(who), who.key())))
                .toList();
    }
}
