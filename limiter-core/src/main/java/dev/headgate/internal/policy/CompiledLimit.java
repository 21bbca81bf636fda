package dev.headgate.internal.policy;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Limit;
import dev.headgate.Policy;
import dev.headgate.internal.api.AppliedLimit;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Login;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One limit of one policy under one plan, ready to be charged. It has a meter for each of the policy's
 * {@linkplain KeyExtractor#sources() sources}.
 *
 * @param basis null for a limit that the limiter adds itself
 * @param name as in response headers
 * @param common whether the policy and all of its plans count on the same counter
 * @param warnAt the use at which to warn, or 0
 * @param warned the right to raise the warning, or null if there is none
 * @param refused the same for the alert about a refusal
 */
public record CompiledLimit(
        Policy policy,
        @Nullable String plan,
        @Nullable PlanBasis basis,
        String name,
        Limit definition,
        boolean common,
        long warnAt,
        List<Meter> meters,
        @Nullable AlertRight warned,
        @Nullable AlertRight refused)
        implements AppliedLimit {

    Meter meter(Identity who) {
        return meters.get(who.source());
    }

    /** Whether a call under this limit may be settled or refunded as it ends. */
    public boolean isSettled() {
        return !definition.isConcurrent()
                && (!definition.unit().equals(Units.REQUESTS)
                        || !API.unwrap(policy).refunds().isEmpty());
    }

    /** Whether a response with this status gets its charge back. */
    public boolean refunds(int status, Login login) {
        return login.isRefunded(API.unwrap(policy).refunds(), status);
    }

    /** Whether a response with this status resets the counter, for a key that names an account. */
    public boolean resets(int status, Login login) {
        return login.resets(API.unwrap(policy).lockouts().resetOn(), status) && !definition.isConcurrent();
    }

    @Override
    public boolean warnsAt(Reading reading) {
        return warnAt > 0 && reading.known() && reading.spent() >= warnAt;
    }
}
