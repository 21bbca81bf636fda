package dev.headgate.internal.gate;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the pause that the body of an error asks for.
 *
 * <p>Errors often repeat what a customer sent, and a pause holds every customer. So each pattern needs quotes that are not
 * escaped, which text inside a JSON string cannot have, or else the very start of the body.
 */
final class PauseBodies {
    /** What GitHub's documentation says to wait when no header gives a time. */
    private static final Duration SECONDARY_LIMIT_PAUSE = Duration.ofMinutes(1);

    private static final Pattern SECONDARY_LIMIT =
            Pattern.compile("(?:^|\"message\"\\s*+:\\s*+\")You have exceeded a secondary rate limit");
    private static final Pattern INNERMOST_OBJECT = Pattern.compile("\\{[^{}]*+}");
    private static final Pattern RETRY_DELAY =
            Pattern.compile("\"retryDelay\"\\s*+:\\s*+\"(\\d{1,12}+(?:\\.\\d{1,9}+)?)s\"");

    private PauseBodies() {}

    /** The pause, not yet capped, or zero. */
    static Duration read(int status, String body) {
        if (isSecondaryLimit(status, body)) {
            return SECONDARY_LIMIT_PAUSE;
        }
        return PauseHeaders.canAskForAPause(status) ? retryDelay(body) : Duration.ZERO;
    }

    /** Only its message tells GitHub's limit on bursts from a want of permission. */
    static boolean isSecondaryLimit(int status, String body) {
        return (status == 403 || status == FailedAttempt.TOO_MANY_REQUESTS)
                && SECONDARY_LIMIT.matcher(body).find();
    }

    /** Google's {@code RetryInfo}, one of the objects under {@code error.details}. */
    private static Duration retryDelay(String body) {
        return INNERMOST_OBJECT
                .matcher(body)
                .results()
                .map(MatchResult::group)
                .filter(object -> object.contains("/google.rpc.RetryInfo\""))
                .map(RETRY_DELAY::matcher)
                .filter(Matcher::find)
                .map(delay -> Duration.of(Math.round(Double.parseDouble(delay.group(1)) * 1e6), ChronoUnit.MICROS))
                .findFirst()
                .orElse(Duration.ZERO);
    }
}
