package dev.headgate.internal.engine;

import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.ActiveRules;
import java.time.Duration;

/** The wait for calls that may still be settled. However often it is begun, it lasts one shutdown timeout in all. */
final class ShutdownWait {
    private final ActiveRules rules;
    private final PermitIssuer issuer;
    private Duration waited = Duration.ZERO;

    ShutdownWait(ActiveRules rules, PermitIssuer issuer) {
        this.rules = rules;
        this.issuer = issuer;
    }

    synchronized void await() {
        long began = System.nanoTime();
        Duration left = rules.current().definition().shutdownTimeout().minus(waited);
        if (!left.isNegative()) {
            issuer.awaitRunningCalls(left);
            waited = waited.plusNanos(System.nanoTime() - began);
        }
    }
}
