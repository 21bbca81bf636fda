package dev.headgate.internal.engine;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Cost;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.fleet.CallerName;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.permit.Blocks;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.policy.ActiveRules;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledPolicy;
import dev.headgate.internal.policy.PlanBasis;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One caller's counters under one policy.
 *
 * <p>A plan often comes from the request, which an operator does not have, so an account keeps the plan of its call. It
 * asks plan resolvers anew, and once the rules have changed it finds the plan again by its name.
 */
final class CallerAccount implements Account {
    private final ActiveRules rules;
    private final AccountOperations operations;
    private final Policy policy;
    private final Identity who;
    private final @Nullable PlanBasis plan;
    private final boolean ofCall;

    /** Set if the identity has given up its long value, from which the label is made. */
    private final @Nullable String label;

    /** @param ofCall whether the plan is that of a call, and not one that an operator has chosen */
    CallerAccount(
            ActiveRules rules,
            AccountOperations operations,
            Policy policy,
            Identity who,
            @Nullable PlanBasis plan,
            boolean ofCall) {
        this.rules = rules;
        this.operations = operations;
        this.policy = policy;
        this.who = who;
        this.plan = plan;
        this.ofCall = ofCall;
        this.label = null;
    }

    private CallerAccount(CallerAccount whole) {
        Identity full = whole.who;
        this.rules = whole.rules;
        this.operations = whole.operations;
        this.policy = whole.policy;
        this.who = new Identity(full.source(), full.key(), full.key(), full.open());
        this.plan = whole.plan;
        this.ofCall = whole.ofCall;
        // The key of a long value is its digest, so the label needs no second one.
        this.label = who.open() ? who.key() : who.key().substring(0, Identity.MASKED_LENGTH);
    }

    @Override
    public Object holder() {
        return new Charge.Holder(policy.name(), who.source(), who.key(), "");
    }

    @Override
    public Account compact() {
        return who.value().equals(who.key()) ? this : new CallerAccount(this);
    }

    @Override
    public CallerName name() {
        CallerName name = rules.current().compiled(policy).nameOf(who);
        return label == null ? name : new CallerName(name.id(), name.policy(), name.source(), label);
    }

    @Override
    public String policy() {
        return policy.name();
    }

    @Override
    public Balance balance() {
        Now now = now();
        DecidedPermit seen = operations.peek(now.peeks(false));
        DecidedPermit blocked = Blocks.refusal(rules.current(), List.of(now.policy.block(now.who)));
        boolean mayDiffer =
                API.unwrap(policy).plans().source() != null || !policy.plans().isEmpty();
        return new Balance(
                seen.limits(),
                seen.degraded(),
                now.policy.planName(now.who, now.plan),
                ofCall && plan != null && mayDiffer && !asksAnew(now.policy),
                blocked == null ? List.of() : blocked.limits());
    }

    @Override
    public void reset() {
        operations.reset(now().peeks(true));
    }

    @Override
    public void grant(Cost extra) {
        operations.grant(now().peeks(false), extra);
    }

    @Override
    public void checkCanCall() {
        if (!ofCall) {
            rules.forCall().compiled(policy).keys().checkCanCall(who);
        }
    }

    @Override
    public void lift(String by) {
        operations.lift(name(), now().peeks(true), by);
    }

    @Override
    public void listLockout(long micros) {
        CompiledPolicy compiled = rules.current().compiled(policy);
        Charge lockout = plan == null ? null : AccountOperations.lockoutOf(new Now(compiled, who, plan).peeks(false));
        if (lockout != null && policy.mode() == Policy.Mode.ENFORCE) {
            rules.current().interventions().list(name(), lockout.step(), micros);
        }
    }

    /** The caller under the rules in force. */
    private record Now(CompiledPolicy policy, Identity who, PlanBasis plan) {
        List<Charge> peeks(boolean ofEveryPlan) {
            return policy.peeks(who, policy.limits(who, plan), ofEveryPlan);
        }
    }

    private Now now() {
        if (rules.forCall().hasLost(policy)) {
            throw new IllegalArgumentException("the policy " + policy.name() + " has been removed from the rules");
        }
        CompiledPolicy compiled = rules.forCall().inForce(policy);
        String known = name().source();
        int source = compiled.keys().sources().indexOf(known);
        if (source < 0) {
            throw new IllegalArgumentException("the policy " + policy.name() + " no longer counts by " + known);
        }
        Identity now = new Identity(source, who.value(), who.key(), who.open());
        if (plan == null || asksAnew(compiled)) {
            return new Now(compiled, now, compiled.basis(now, (Plan) null));
        }
        Plan named = plan.plan().name().map(Plan::named).orElse(Plan.standard());
        return new Now(compiled, now, compiled.policy().equals(policy) ? plan : compiled.basis(now, named));
    }

    /** A resolver needs the whole of a long key. */
    private boolean asksAnew(CompiledPolicy compiled) {
        return ofCall && label == null && compiled.findsPlanByKey();
    }
}
