package dev.headgate;

import dev.headgate.internal.text.WaitText;
import org.jspecify.annotations.Nullable;

/**
 * Thrown in place of running a call that was refused. The servlet filter turns it into the usual refusal.
 *
 * <p>The message names the limit and never the caller. There is no stack trace, so a flood of refusals is cheap.
 */
public final class RateLimitExceededException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable Permit permit;

    /** Reports a refusal, for code that has asked the limiter itself. */
    public RateLimitExceededException(Permit refused) {
        super(describe(refused), null, true, false);
        this.permit = refused;
    }

    private static String describe(Permit refused) {
        if (refused.granted()) {
            throw new IllegalArgumentException("the permit was granted");
        }
        String cause = refused.tightest()
                .filter(Usage::exceeded)
                .map(usage -> usage.lockedOutUntil().isPresent()
                        ? "the caller is locked out under the policy " + usage.policy()
                        : "the limit " + usage.name() + " (" + usage.limit() + ") is exceeded"
                                + usage.explanation()
                                        .map(why -> " (" + why + ")")
                                        .orElse(""))
                .orElse("the limits cannot be checked while Redis does not answer, or the plan cannot be looked up");
        return cause
                + refused.retryAfter()
                        .map(wait -> "; retry in " + WaitText.inWords(wait))
                        .orElse("; waiting will not help");
    }

    /**
     * The refusal, with its limits and the time to wait.
     *
     * @throws IllegalStateException if this exception has been deserialised, which keeps only its message
     */
    public Permit permit() {
        if (permit == null) {
            throw new IllegalStateException("a permit does not survive serialisation");
        }
        return permit;
    }
}
