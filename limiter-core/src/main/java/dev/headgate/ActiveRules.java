package dev.headgate;

import dev.headgate.internal.config.Rules;
import java.util.concurrent.atomic.AtomicBoolean;

/** The rules that a limiter has in force, which a reload replaces. */
final class ActiveRules {
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile CompiledRules rules;

    ActiveRules(CompiledRules first) {
        this.rules = first;
    }

    CompiledRules current() {
        return rules;
    }

    /** The rules for a new call, which a limiter that is closed does not take. */
    CompiledRules forCall() {
        if (closed.get()) {
            throw new IllegalStateException("the limiter is closed");
        }
        return rules;
    }

    void replace(Rules changed) {
        rules = rules.next(changed);
    }

    /** True the first time. */
    boolean close() {
        return closed.compareAndSet(false, true);
    }
}
