package dev.headgate.internal.policy;

import dev.headgate.Plan;

/** A caller's plan with all of its layers but an operator's override, and what is only guessed of it. */
public record PlanBasis(Plan plan, Guess guess) {
    static final PlanBasis STANDARD = new PlanBasis(Plan.standard(), Guess.NONE);

    /** What is not known of a caller's limits. */
    public enum Guess {
        NONE,
        BILLING_DAY,
        PLAN
    }
}
