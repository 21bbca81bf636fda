package dev.headgate.internal.observe;

import dev.headgate.Policy;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.policy.CompiledLimit;
import java.util.List;

/** Makes the account of a caller whose limits are known. */
public interface AccountFactory {
    Account of(Policy policy, Identity who, List<CompiledLimit> limits);
}
