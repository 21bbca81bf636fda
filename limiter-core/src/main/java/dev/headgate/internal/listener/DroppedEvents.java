package dev.headgate.internal.listener;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.model.Window;
import dev.headgate.internal.text.Spelling;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The events that a listener has not had. Each is counted at once, and is in the log within a minute, usage with its sums. */
final class DroppedEvents {
    private static final Logger LOG = LoggerFactory.getLogger(DroppedEvents.class);
    private static final int MAX_SUMS = 1_000;

    private record Subject(String kind, String cause) {}

    private final Ticker ticker;
    private final Map<String, Long> totals = new HashMap<>();
    private final Map<Subject, Long> unlogged = new LinkedHashMap<>();
    private final Map<String, BigDecimal> unloggedSums = new TreeMap<>();
    private long quietUntilMicros = Long.MIN_VALUE;
    private boolean closed;

    DroppedEvents(Ticker ticker) {
        this.ticker = ticker;
    }

    synchronized long count(Enum<?> kind) {
        return totals.getOrDefault(Spelling.of(kind), 0L);
    }

    void note(Enum<?> kind, Reports.@Nullable OfUsage usage, String cause) {
        synchronized (this) {
            if (unlogged.isEmpty() && !closed) {
                long now = ticker.micros();
                ticker.schedule(Math.max(now, quietUntilMicros) - now, this::log);
            }
            totals.merge(Spelling.of(kind), 1L, Long::sum);
            unlogged.merge(new Subject(Spelling.of(kind), cause), 1L, Long::sum);
            if (usage != null) {
                usage.costs().forEach((unit, amount) -> {
                    String name = unit + " under " + usage.policy();
                    unloggedSums.merge(
                            unloggedSums.size() < MAX_SUMS || unloggedSums.containsKey(name)
                                    ? name
                                    : unit + " under other policies",
                            amount,
                            BigDecimal::add);
                });
            }
            if (!closed) {
                return;
            }
        }
        log();
    }

    private void log() {
        Map<Subject, Long> subjects;
        Map<String, BigDecimal> sums;
        synchronized (this) {
            subjects = new LinkedHashMap<>(unlogged);
            sums = new TreeMap<>(unloggedSums);
            unlogged.clear();
            unloggedSums.clear();
            quietUntilMicros = ticker.micros() + Window.MINUTE;
        }
        subjects.forEach((subject, count) ->
                LOG.warn("{} events of the kind {} were dropped, since {}", count, subject.kind, subject.cause));
        if (!sums.isEmpty()) {
            LOG.error(
                    "The usage feed lacks {}",
                    sums.entrySet().stream()
                            .map(sum -> sum.getValue().toPlainString() + " " + sum.getKey())
                            .collect(Collectors.joining(", ")));
        }
    }

    /** No timer runs after this, so each later one is logged as it comes. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        log();
    }
}
