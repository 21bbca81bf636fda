package dev.headgate.internal.model;

/**
 * What came of a password that was tried during a call. A form login answers with a redirect either way, so the status
 * alone does not tell.
 */
public enum Login {
    UNKNOWN,
    /** The call may not have reached what checks the password, so its status resets nothing. */
    DOUBTFUL,
    SUCCEEDED,
    FAILED;

    private static final int OK = 200;
    private static final int UNAUTHORIZED = 401;

    /** What is known stands over a doubt. A failure stands over all, or a guesser could add good credentials of their own to each guess. */
    public Login then(Login later) {
        return compareTo(later) > 0 ? this : later;
    }

    /** Whether the call gets its charge back. A failure counts wherever {@code count-only} counts a 401. */
    public boolean isRefunded(Refunds refunds, int status) {
        return refunds.test(status) && !(this == FAILED && refunds.countsOnly() && !refunds.test(UNAUTHORIZED));
    }

    /** Whether the call resets its key. A redirect after a success is taken for a 200 as well. */
    public boolean resets(Statuses resetOn, int status) {
        return this != FAILED
                && this != DOUBTFUL
                && (resetOn.contains(status) || (this == SUCCEEDED && status / 100 == 3 && resetOn.contains(OK)));
    }
}
