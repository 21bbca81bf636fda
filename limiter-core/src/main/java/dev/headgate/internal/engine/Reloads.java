package dev.headgate.internal.engine;

import dev.headgate.internal.concurrent.Clocks;
import dev.headgate.internal.concurrent.SystemTicker;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.config.Rules;
import dev.headgate.internal.config.RulesOrigin;
import dev.headgate.internal.config.RulesSource;
import dev.headgate.internal.config.RulesWatcher;
import dev.headgate.internal.fleet.Intervention;
import dev.headgate.internal.listener.Listeners;
import dev.headgate.internal.listener.Reports;
import dev.headgate.internal.policy.ActiveRules;
import dev.headgate.internal.policy.CompiledRules;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts new rules in force, one change at a time, from the file that is watched or from code. */
final class Reloads {
    private static final Logger LOG = LoggerFactory.getLogger(Reloads.class);

    private final SystemTicker fileTimer = new SystemTicker("headgate-rules");
    private final LongSupplier clock;
    private final Listeners listeners;
    private final @Nullable RulesWatcher watcher;
    private volatile RulesSource source;
    private volatile @Nullable String error;
    private volatile long loadedMicros;

    /** Make it before the rules are first read, so that no change to the file falls between. */
    Reloads(RulesSource source, Listeners listeners, LongSupplier clock) {
        Path file = source.watchedFile();
        this.source = source;
        this.listeners = listeners;
        this.clock = clock;
        this.loadedMicros = clock.getAsLong();
        this.watcher = file == null ? null : new RulesWatcher(file, () -> this.source.read());
    }

    void watch(ActiveRules rules) {
        if (watcher == null) {
            return;
        }
        // The watcher reads and applies in one task, which must not cross a change from code.
        Ticker inTurn = new Ticker() {
            @Override
            public long micros() {
                return fileTimer.micros();
            }

            @Override
            public Scheduled schedule(long delayMicros, Runnable task) {
                return fileTimer.schedule(delayMicros, () -> {
                    synchronized (Reloads.this) {
                        if (source.watchedFile() != null) {
                            task.run();
                        }
                    }
                });
            }
        };
        watcher.start(inTurn, changed -> apply(rules, changed), this::report);
    }

    /** Throws an {@link IllegalArgumentException}, and keeps the old rules, if the new ones cannot be used. */
    synchronized void replace(ActiveRules rules, UnaryOperator<RulesSource> change) {
        rules.forCall();
        try {
            RulesSource changed = change.apply(source);
            apply(rules, changed.read());
            source = changed;
        } catch (IllegalArgumentException e) {
            report(e.getMessage());
            throw e;
        }
        LOG.info("The application has replaced the rules");
    }

    private void apply(ActiveRules rules, Rules changed) {
        CompiledRules old = rules.current();
        Rules before = old.definition();
        rules.replace(changed);
        loadedMicros = clock.getAsLong();
        if (!changed.redis().equals(before.redis())
                || !changed.maxKeys().equals(before.maxKeys())
                || changed.maxWaiting() != before.maxWaiting()) {
            LOG.warn("The changes under \"redis\" and \"local\" take effect at the next start");
        }
        warnOfVoidInterventions(old, rules.current());
        report(null);
    }

    /** They go by a policy's name and a source's spelling. */
    private static void warnOfVoidInterventions(CompiledRules old, CompiledRules rules) {
        Map<String, Long> counts = rules.interventions()
                .all()
                .filter(standing -> standing.what().kind() != Intervention.Kind.LOCKOUT)
                .map(standing -> standing.what().caller())
                .filter(caller -> rules.voids(caller, old))
                .collect(Collectors.groupingBy(
                        caller -> caller.source() + " under " + caller.policy(), TreeMap::new, Collectors.counting()));
        counts.forEach((subject, count) -> LOG.warn(
                "{} blocks and overrides of {} no longer hold, since the rules have lost that policy or source. Set them anew",
                count,
                subject));
    }

    private void report(@Nullable String fault) {
        error = fault;
        Reports.OfReload report = new Reports.OfReload(Clocks.instant(clock.getAsLong()), Optional.ofNullable(fault));
        listeners.tell(listener -> listener.onReload(report));
    }

    /** Why the latest rules are not in force, or null if they are. */
    @Nullable
    String error() {
        return error;
    }

    String origin() {
        return RulesOrigin.of(source);
    }

    Instant loadedAt() {
        return Clocks.instant(loadedMicros);
    }

    void close() {
        fileTimer.close();
    }
}
