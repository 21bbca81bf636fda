package dev.headgate;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Gate} did not let an attempt through: its queue was full, the wait would have been too long, or the key is
 * paused. No gate retries it. If an earlier attempt threw, that is the cause.
 *
 * <p>The message names the policy and never the key.
 */
public final class GateBusyException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Causes can form a circle. */
    private static final int MAX_CAUSES = 16;

    private final boolean paused;
    private final @Nullable Duration retryAfter;

    GateBusyException(String message, boolean paused, @Nullable Duration retryAfter, @Nullable Throwable cause) {
        super(message, cause);
        this.paused = paused;
        this.retryAfter = retryAfter;
    }

    /** Finds one in an exception or among its causes. OkHttp, the SDKs and futures wrap it in exceptions of their own. */
    public static Optional<GateBusyException> findIn(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .filter(GateBusyException.class::isInstance)
                .map(GateBusyException.class::cast)
                .findFirst();
    }

    /** Whether a pause that the upstream asked for holds the key. */
    public boolean paused() {
        return paused;
    }

    /** The least time until the call could pass. Empty if that is unknown, or if waiting cannot help. */
    public Optional<Duration> retryAfter() {
        return Optional.ofNullable(retryAfter);
    }
}
