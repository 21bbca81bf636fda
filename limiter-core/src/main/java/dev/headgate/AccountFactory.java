package dev.headgate;

import dev.headgate.internal.model.Identity;
import dev.headgate.internal.watch.Account;
import java.util.List;

/** Makes the account of a caller whose limits are known. */
interface AccountFactory {
    Account of(Policy policy, Identity who, List<CompiledLimit> limits);
}
