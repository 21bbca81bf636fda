package dev.headgate.internal.text;

import java.time.Duration;

/** Says to a person how long to wait. */
public final class WaitText {
    private WaitText() {}

    /** Rounded up to the largest unit that it holds at least two of. */
    public static String inWords(Duration wait) {
        if (wait.toDays() >= 2) {
            return wait.plusDays(1).minusNanos(1).toDays() + " days";
        }
        if (wait.toHours() >= 2) {
            return wait.plusHours(1).minusNanos(1).toHours() + " hours";
        }
        if (wait.toMinutes() >= 2) {
            return wait.plusMinutes(1).minusNanos(1).toMinutes() + " minutes";
        }
        if (wait.toSeconds() >= 2) {
            return wait.plusSeconds(1).minusNanos(1).toSeconds() + " seconds";
        }
        long millis = wait.plusMillis(1).minusNanos(1).toMillis();
        return millis == 1_000 ? "1 second" : millis + " ms";
    }
}
