package dev.headgate.spring.internal.operations;

import dev.headgate.Policy;
import dev.headgate.Retry;
import java.util.List;
import java.util.Map;

/**
 * The keys of a policy, for an IDE to complete: the starter's metadata names this type. Nothing is bound to it, since the
 * rules reader judges the properties. A key that has both a short and a long form is an {@code Object}.
 */
public record PolicyProperties(
        List<String> match,
        List<String> exempt,
        List<String> when,
        List<String> unless,
        List<String> replaces,
        Policy.Stage stage,
        String key,
        Policy.MissingKey missingKey,
        Object limit,
        Map<String, Object> limits,
        Object cost,
        List<String> refundOn,
        List<String> countOnly,
        List<String> resetOn,
        List<String> lockout,
        String plan,
        Map<String, Object> plans,
        Map<String, Object> customers,
        String billingDay,
        Policy.OnOutage onOutage,
        String outageAllowance,
        Policy.OnPlanFailure onPlanFailure,
        Policy.Mode mode,
        String priority,
        List<String> priorities,
        Map<String, String> headroom,
        QueueKeys queue,
        SlowDownKeys slowDown,
        RetryKeys retry) {

    /** How calls wait for their turn. */
    public record QueueKeys(Integer size, String maxWait, String fairBy, Map<String, Integer> weights) {}

    /** How calls are delayed as a limit fills. */
    public record SlowDownKeys(String after, String step, String max) {}

    /** How outbound calls are retried. */
    public record RetryKeys(
            Integer attempts,
            String backoff,
            String maxBackoff,
            String attemptTimeout,
            String deadline,
            String maxPause,
            Retry.Repeat repeat) {}
}
