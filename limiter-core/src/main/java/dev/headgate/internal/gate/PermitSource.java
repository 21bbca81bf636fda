package dev.headgate.internal.gate;

import dev.headgate.Permit;
import dev.headgate.internal.policy.ResolvedCall;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where a gate's attempts wait for their permits. */
public interface PermitSource {
    /** The wait is null for that of the call's policies. The result may complete on a thread that must not block. */
    CompletableFuture<Permit> enter(ResolvedCall call, @Nullable Duration maxWait);

    /** The number of calls in a policy's queues. */
    int queued(String policy);
}
