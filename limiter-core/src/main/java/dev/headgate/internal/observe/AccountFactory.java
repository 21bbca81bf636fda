package dev.headgate.internal.observe;

import dev.headgate.Policy;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.policy.PlanBasis;
import org.jspecify.annotations.Nullable;

/** Makes the account of a caller with the plan of their call, if that had one. */
public interface AccountFactory {
    Account of(Policy policy, Identity who, @Nullable PlanBasis plan);
}
