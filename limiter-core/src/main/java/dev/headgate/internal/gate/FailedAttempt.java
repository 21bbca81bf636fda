package dev.headgate.internal.gate;

import dev.headgate.Gate;
import dev.headgate.Retry;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * A failure, whether it is retried, and whether its estimate comes back.
 *
 * @param shouldRetry the upstream's {@code x-should-retry}, if it sent one
 * @param idempotent whether the call does no harm if it is carried out twice
 */
record FailedAttempt(
        OptionalInt status,
        String body,
        Optional<Throwable> exception,
        Optional<Boolean> shouldRetry,
        Retry.Repeat repeat,
        boolean idempotent)
        implements Gate.Failure {
    static final int FIRST_ERROR_STATUS = 400;
    static final int TOO_MANY_REQUESTS = 429;

    /** The upstream may have turned the request away, or a proxy may have lost the answer to it. */
    private static final int UNAVAILABLE = 503;

    /** What some LLM providers answer when they are overloaded. */
    private static final int OVERLOADED = 529;

    /** Causes can form a circle. */
    private static final int MAX_CAUSES = 16;

    @Override
    public boolean retryable() {
        return invitesRetry() && !unsafeToRepeat();
    }

    /** Whether {@code repeat: idempotent} is all that forbids a retry. */
    boolean heldBack() {
        return invitesRetry() && unsafeToRepeat();
    }

    /** Whether the upstream is taken to have done no work. */
    boolean costsNothing() {
        return turnedAway() || (is(UNAVAILABLE) && repeat == Retry.Repeat.ANY);
    }

    boolean throttled() {
        return is(TOO_MANY_REQUESTS) || PauseBodies.isSecondaryLimit(status.orElse(0), body);
    }

    private boolean invitesRetry() {
        return shouldRetry.orElseGet(() -> turnedAway() || is(UNAVAILABLE));
    }

    private boolean unsafeToRepeat() {
        return repeat == Retry.Repeat.IDEMPOTENT && !idempotent && !turnedAway();
    }

    private boolean turnedAway() {
        return status.isPresent() ? throttled() || is(OVERLOADED) : neverConnected();
    }

    private boolean is(int code) {
        return status.orElse(0) == code;
    }

    boolean neverConnected() {
        return Stream.iterate(exception, Optional::isPresent, link -> link.map(Throwable::getCause))
                .limit(MAX_CAUSES)
                .flatMap(Optional::stream)
                .anyMatch(cause -> cause instanceof ConnectException
                        || cause instanceof HttpConnectTimeoutException
                        || cause instanceof NoRouteToHostException
                        || cause instanceof UnknownHostException
                        || isConnectTimeout(cause));
    }

    /** A socket's two timeouts share a class, and differ only in the JDK's message. */
    private static boolean isConnectTimeout(Throwable cause) {
        return cause instanceof SocketTimeoutException
                && String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT).endsWith("connect timed out");
    }

    /** Leaves the body out: upstreams quote API keys in theirs. */
    @Override
    public String toString() {
        return exception.map(e -> e.getClass().getName()).orElseGet(() -> "status " + status.orElse(0));
    }
}
