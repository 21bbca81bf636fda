package dev.headgate.internal.gate;

import dev.headgate.Gate;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/** A failure, and whether it is safe to retry. */
record FailedAttempt(OptionalInt status, String body, Optional<Throwable> exception) implements Gate.Failure {
    static final int FIRST_ERROR_STATUS = 400;
    static final int TOO_MANY_REQUESTS = 429;

    /** 529 is what some LLM providers answer when they are overloaded. */
    private static final Set<Integer> TURNED_AWAY = Set.of(TOO_MANY_REQUESTS, 503, 529);

    /** Causes can form a circle. */
    private static final int MAX_CAUSES = 16;

    @Override
    public boolean retryable() {
        if (status.isPresent()) {
            return TURNED_AWAY.contains(status.getAsInt());
        }
        return Stream.iterate(exception, Optional::isPresent, link -> link.map(Throwable::getCause))
                .limit(MAX_CAUSES)
                .flatMap(Optional::stream)
                .anyMatch(cause -> cause instanceof ConnectException
                        || cause instanceof HttpConnectTimeoutException
                        || cause instanceof NoRouteToHostException
                        || cause instanceof UnknownHostException);
    }

    /** Leaves the body out: upstreams quote API keys in theirs. */
    @Override
    public String toString() {
        return exception.map(e -> e.getClass().getName()).orElseGet(() -> "status " + status.orElse(0));
    }
}
