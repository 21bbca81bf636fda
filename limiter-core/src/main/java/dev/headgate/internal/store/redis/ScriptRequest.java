package dev.headgate.internal.store.redis;

import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Steps that the script applies all or none, and so are in one Cluster slot.
 *
 * @param keys one for each step, and then the marker if there is one
 * @param markerMillis for how long the marker keeps the steps from being applied again; 0 if there is none
 * @param onlyCheck whether to say how long each step would wait, and charge nothing even if all fit
 * @param deadlineMicros on this node's ticker
 */
record ScriptRequest(
        List<Step> steps,
        List<String> keys,
        int markerMillis,
        boolean onlyCheck,
        long deadlineMicros,
        CompletableFuture<Outcome> answer) {}
