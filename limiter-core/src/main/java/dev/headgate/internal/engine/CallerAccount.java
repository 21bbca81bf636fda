package dev.headgate.internal.engine;

import dev.headgate.Cost;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.policy.ActiveRules;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledLimit;
import dev.headgate.internal.policy.CompiledPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One caller's counters under one policy.
 *
 * <p>A plan often comes from the request, which an operator does not have, so an account keeps the limits that its call was
 * charged to. Once the rules have changed it finds them again by the plan's name.
 */
final class CallerAccount implements Account {
    private static final int ID_LENGTH = 32;

    private final ActiveRules rules;
    private final AccountOperations operations;
    private final Policy policy;
    private final Identity who;
    private final List<CompiledLimit> limits;

    /** Set if the identity has given up its long value, from which the label is made. */
    private final @Nullable String label;

    CallerAccount(
            ActiveRules rules, AccountOperations operations, Policy policy, Identity who, List<CompiledLimit> limits) {
        this(rules, operations, policy, who, limits, null);
    }

    private CallerAccount(
            ActiveRules rules,
            AccountOperations operations,
            Policy policy,
            Identity who,
            List<CompiledLimit> limits,
            @Nullable String label) {
        this.rules = rules;
        this.operations = operations;
        this.policy = policy;
        this.who = who;
        this.limits = limits;
        this.label = label;
    }

    @Override
    public Object holder() {
        return new Charge.Holder(policy.name(), who.source(), who.key());
    }

    @Override
    public Account compact() {
        if (who.value().equals(who.key())) {
            return this;
        }
        // The key of a long value is its digest, so the label needs no second one.
        String masked = who.open() ? who.key() : who.key().substring(0, Identity.MASKED_LENGTH);
        return new CallerAccount(
                rules,
                operations,
                policy,
                new Identity(who.source(), who.key(), who.key(), who.open()),
                limits,
                masked);
    }

    @Override
    public String id() {
        return Identity.digest(policy.name() + "\n" + source() + "\n" + who.key())
                .substring(0, ID_LENGTH);
    }

    @Override
    public String policy() {
        return policy.name();
    }

    @Override
    public String source() {
        return rules.current().compiled(policy).keys().sources().get(who.source());
    }

    @Override
    public String label() {
        return label != null ? label : who.masked();
    }

    @Override
    public Balance balance() {
        DecidedPermit seen = operations.peek(peeks(false));
        return new Balance(seen.limits(), seen.degraded());
    }

    @Override
    public void reset() {
        operations.reset(peeks(true));
    }

    @Override
    public void grant(Cost extra) {
        operations.grant(peeks(false), extra);
    }

    private List<Charge> peeks(boolean ofEveryPlan) {
        CompiledPolicy compiled = rules.forCall().inForce(policy);
        int source = compiled.keys().sources().indexOf(source());
        if (source < 0) {
            throw new IllegalArgumentException("the policy " + policy.name() + " no longer counts by " + source());
        }
        Identity now = new Identity(source, who.value(), who.key(), who.open());
        return compiled.peeks(
                now, compiled.policy().equals(policy) ? limits : compiled.limits(now, plan()), ofEveryPlan);
    }

    private Plan plan() {
        String name = limits.isEmpty() ? null : limits.get(0).plan();
        return name == null ? Plan.standard() : Plan.named(name);
    }
}
