package dev.headgate.internal.engine;

import dev.headgate.internal.config.RulesOrigin;
import dev.headgate.internal.config.RulesSource;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Where a limiter's counters live and where its rules came from, in words for an operator. */
final class Origins {
    private final String counters;
    private volatile String rules;

    Origins(String counters, RulesSource source) {
        this.counters = counters;
        this.rules = RulesOrigin.of(source);
    }

    String counters() {
        return counters;
    }

    String rules() {
        return rules;
    }

    /** Has a change of the source applied, and notes the new source unless that throws. */
    synchronized void follow(UnaryOperator<RulesSource> change, Consumer<UnaryOperator<RulesSource>> apply) {
        AtomicReference<String> next = new AtomicReference<>(rules);
        apply.accept(source -> {
            RulesSource changed = change.apply(source);
            next.set(RulesOrigin.of(changed));
            return changed;
        });
        rules = String.valueOf(next.get());
    }
}
