package dev.headgate;

import dev.headgate.internal.store.MemoryStore;
import dev.headgate.internal.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends a call down its {@link BucketFastPath}, if it has one. Null means that it has none, and nothing was done. */
final class FastPaths {
    private final @Nullable MemoryStore store;
    private final PermitIssuer issuer;
    private final WaitQueues waitQueues;
    private final Observers observers;

    FastPaths(Store store, PermitIssuer issuer, WaitQueues waitQueues, Observers observers) {
        this.store = store instanceof MemoryStore local ? local : null;
        this.issuer = issuer;
        this.waitQueues = waitQueues;
        this.observers = observers;
    }

    @Nullable
    Permit take(CompiledRules rules, String policy, String key) {
        CompiledPolicy compiled = rules.compiled(policy);
        BucketFastPath[] bySource = of(rules, compiled);
        if (bySource == null) {
            return null;
        }
        return observers.any()
                ? take(bySource, compiled.keys().identify(key))
                : bySource[0].take(Identity.keyOf(compiled.keys().asFirstSource(key)));
    }

    @Nullable
    Permit take(CompiledRules rules, List<Call.Part> parts) {
        Call.Part part = parts.get(0);
        if (store == null
                || parts.size() > 1
                || part.plan() != null
                || !part.cost().isEmpty()) {
            return null;
        }
        CompiledPolicy compiled = rules.compiled(part);
        BucketFastPath[] bySource = of(rules, compiled);
        if (bySource == null) {
            return null;
        }
        return take(bySource, compiled.keys().identify(part));
    }

    private Permit take(BucketFastPath[] bySource, Identity who) {
        BucketFastPath path = bySource[who.source()];
        Permit permit = path.take(who.key());
        if (observers.any()) {
            observers.decided(path.limit(), who, permit.granted());
        }
        return permit;
    }

    private BucketFastPath @Nullable [] of(CompiledRules rules, CompiledPolicy compiled) {
        CompiledLimit limit = compiled.fastPathLimit();
        if (store == null || limit == null || !waitQueues.isEmpty()) {
            return null;
        }
        BucketFastPath[] bySource = compiled.fastPaths;
        if (bySource == null) {
            bySource = new BucketFastPath[limit.meters().size()];
            for (int source = 0; source < bySource.length; source++) {
                bySource[source] = new BucketFastPath(store, issuer, rules, limit, source);
            }
            compiled.fastPaths = bySource;
        }
        return bySource;
    }
}
