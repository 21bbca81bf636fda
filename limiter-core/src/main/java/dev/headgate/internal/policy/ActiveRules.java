package dev.headgate.internal.policy;

import dev.headgate.internal.config.Rules;
import java.util.concurrent.atomic.AtomicBoolean;

/** The rules that a limiter has in force, which a reload replaces. */
public final class ActiveRules {
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile CompiledRules rules;
    private volatile boolean ended;

    public ActiveRules(CompiledRules first) {
        this.rules = first;
    }

    public CompiledRules current() {
        return rules;
    }

    /** The rules for a new call, which a limiter that is closed does not take. */
    public CompiledRules forCall() {
        if (closed.get()) {
            throw new IllegalStateException("the limiter is closed");
        }
        return rules;
    }

    /** The rules for what a call does as it ends, which a limiter still takes while it waits for such calls. */
    public CompiledRules forRunningCall() {
        return ended ? forCall() : rules;
    }

    /** Notes that the wait for running calls is over. */
    public void end() {
        ended = true;
    }

    public void replace(Rules changed) {
        rules = rules.next(changed);
    }

    /** True the first time. */
    public boolean close() {
        return closed.compareAndSet(false, true);
    }
}
