package dev.headgate;

import dev.headgate.internal.concurrent.ManualTicker;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;

/**
 * A clock for tests, which moves only when told to. Give it to {@link LimiterBuilder#timeSource}.
 *
 * <p>It drives the counters in this JVM, and waiting. Counters in Redis go by Redis's clock. Any thread may read or
 * advance it.
 */
public final class ManualTimeSource implements InstantSource {
    final ManualTicker ticker;

    /** A clock that stands at this instant. */
    public ManualTimeSource(Instant start) {
        ticker = new ManualTicker(Objects.requireNonNull(start, "start"));
    }

    @Override
    public Instant instant() {
        return ticker.now();
    }

    /**
     * Moves the clock forward. Whatever falls due on the way, such as a waiting call's turn, happens at its own time and
     * on this thread.
     *
     * @throws IllegalArgumentException if the duration is negative
     */
    public void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("time cannot go back: " + duration);
        }
        ticker.advance(duration);
    }

    @Override
    public String toString() {
        return "ManualTimeSource at " + ticker.now();
    }
}
