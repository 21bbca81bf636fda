package dev.headgate.servlet.internal.response;

import dev.headgate.InvalidRequestException;
import dev.headgate.RateLimitExceededException;
import org.jspecify.annotations.Nullable;

/** Finds the limiter's exceptions among the causes of others. */
public final class LimiterExceptions {
    private static final int MAX_CAUSES = 32;

    private LimiterExceptions() {}

    /** The refusal or the {@link InvalidRequestException} that this is or was caused by, else null. */
    public static @Nullable RuntimeException in(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof RateLimitExceededException || cause instanceof InvalidRequestException) {
                return (RuntimeException) cause;
            }
        }
        return null;
    }
}
