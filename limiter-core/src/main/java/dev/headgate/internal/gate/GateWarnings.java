package dev.headgate.internal.gate;

import dev.headgate.internal.text.WaitText;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says, once for each policy, where a gate does not do what its owner may expect, and how to mend that. */
final class GateWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(GateWarnings.class);

    private record Said(String policy, String message) {}

    private final Set<Said> said = ConcurrentHashMap.newKeySet();

    void retryIgnored(String policy, String first) {
        once(
                policy,
                "The \"retry\" of the policy {} does not apply at the gate {}, which takes that of its first policy."
                        + " Move the settings there, or use withRetry",
                first);
    }

    void pauseCapped(String policy, Duration asked) {
        once(
                policy,
                "The upstream of the gate {} asked for a pause of {}, and will be called sooner. To wait as long as it"
                        + " asks, raise retry.max-pause",
                WaitText.inWords(asked));
    }

    void taskNotRepeated(String policy, int status) {
        once(
                policy,
                "A task at the gate {} was not repeated after a {}, since \"repeat: idempotent\" cannot see what a task"
                        + " sends. If it is safe to run twice, use gate.asIdempotent()",
                status);
    }

    void answerNotReported(String policy, Throwable thrown) {
        once(
                policy,
                "A task at the gate {} threw {} and reported no answer, so it was not retried and no pause was read. If"
                        + " the upstream answered, call attempt.answered(status, headers) first",
                thrown.getClass().getName());
    }

    void streamSentAgain(String policy, String method) {
        once(
                policy,
                "The gate {} repeated a {} whose body came out shorter than before. Its publisher must give the whole"
                        + " body each time: open the stream inside the supplier, or use BodyPublishers.ofFile or ofByteArray",
                method);
    }

    void fluxSentAgain(String policy, String method) {
        once(
                policy,
                "The gate {} repeated a {} whose body came out shorter than before. Its publisher must give the whole"
                        + " body to each subscriber: open the source inside Flux.defer, or use bodyValue",
                method);
    }

    void oneShotBody(String policy, String method) {
        once(
                policy,
                "The gate {} did not repeat a {}, since its body can be written only once. Send it from a file or an"
                        + " array, or say that it is not to be repeated with withRetry(Retry.none())",
                method);
    }

    void timeoutIsFinal(String policy) {
        once(
                policy,
                "The gate {} did not repeat an attempt that timed out, since {} can only cancel a whole call. Use the"
                        + " client's readTimeout in place of retry.attempt-timeout, and let the rule accept that",
                "OkHttp");
    }

    void clientRepeated(String policy, int status) {
        once(
                policy,
                "OkHttp repeated a request behind the gate {} after a {}, with no permit. For a 408, set"
                        + " retryOnConnectionFailure(false). For a 503, remove \"Retry-After: 0\" in a network interceptor",
                status);
    }

    void sdkRetries(String policy) {
        once(
                policy,
                "An SDK retries calls that the gate {} has given up, which multiplies the attempts. Build it with {}",
                "maxRetries(0)");
    }

    void interceptorsSkipped(String policy) {
        once(
                policy,
                "A retry at the gate {} skips any interceptor after the gate's, as Spring 6 runs each only once. Make {}"
                        + " the last",
                "RestGateInterceptor");
    }

    void interruptIgnored(String policy) {
        once(
                policy,
                "An attempt at the gate {} has timed out, but its caller still waits, since the client ignores"
                        + " interrupts. Give the client a read timeout, or use {}",
                "JdkClientHttpRequestFactory");
    }

    void errorCutOff(String policy, int status) {
        once(
                policy,
                "The gate {} cut off the body of a {} at 1 MiB. To read all of such a body, send the request in a task,"
                        + " with gate.call",
                status);
    }

    void stillOpen(String policy, Duration age) {
        once(
                policy,
                "A stream from the gate {} still holds its slot after {}. Close each response's body, and each permit"
                        + " from keepOpen(). Against an upstream that stalls, set retry.deadline, or for a task its client's"
                        + " timeout",
                WaitText.inWords(age));
    }

    private void once(String policy, String message, Object detail) {
        if (said.add(new Said(policy, message))) {
            LOG.warn(message, policy, detail);
        }
    }
}
