package dev.headgate;

import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.StoreStatus;
import dev.headgate.internal.watch.Account;
import dev.headgate.internal.watch.Console;
import dev.headgate.internal.watch.Observer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Opens an engine's parts to metrics and the admin page. */
final class EngineConsole extends Console {
    private final Engine engine;
    private final Store store;
    private final PermitIssuer issuer;
    private final WaitQueues waitQueues;
    private final LongSupplier clock;
    private volatile long loadedMicros;

    EngineConsole(Engine engine, Store store, PermitIssuer issuer, WaitQueues waitQueues, LongSupplier clock) {
        this.engine = engine;
        this.store = store;
        this.issuer = issuer;
        this.waitQueues = waitQueues;
        this.clock = clock;
        this.loadedMicros = clock.getAsLong();
    }

    void noteReload() {
        loadedMicros = clock.getAsLong();
    }

    @Override
    public void attach(Observer observer) {
        engine.observers().attach(observer);
    }

    @Override
    public void detach(Observer observer) {
        engine.observers().detach(observer);
    }

    @Override
    public long epochMicros() {
        return clock.getAsLong();
    }

    @Override
    public Storage storage() {
        StoreStatus status = store.status();
        return new Storage(status.shared(), status.outage(), status.keys(), status.evicted());
    }

    @Override
    public @Nullable String reloadError() {
        return engine.reloadError();
    }

    @Override
    public Instant rulesLoadedAt() {
        return Instant.EPOCH.plus(loadedMicros, ChronoUnit.MICROS);
    }

    @Override
    public Map<String, Integer> inFlight() {
        return issuer.callsInFlight();
    }

    @Override
    public Map<String, Integer> queued() {
        return waitQueues.lengths();
    }

    @Override
    public Map<String, Integer> attempting() {
        return engine.context().running();
    }

    @Override
    public List<String> sources(Policy policy) {
        return engine.rules().compiled(policy).keys().sources();
    }

    @Override
    public Account account(String policy, Caller caller) {
        CompiledPolicy compiled = engine.open().compiled(policy);
        Call.Part part = Call.to(policy, caller).parts().get(0);
        Identity who = compiled.keys().identify(part);
        return new CallerAccount(engine, compiled.policy(), who, compiled.limits(who, part));
    }

    @Override
    public Account account(String policy, @Nullable String source, String key, @Nullable String plan) {
        CompiledPolicy compiled = engine.open().compiled(policy);
        if (plan != null && compiled.policy().findPlan(plan) == null) {
            throw new IllegalArgumentException("the policy " + policy + " has no plan " + Spelling.quote(plan)
                    + Spelling.suggest(plan, compiled.policy().plans().keySet()));
        }
        Identity who = compiled.keys().typed(source, key);
        return new CallerAccount(
                engine, compiled.policy(), who, compiled.limits(who, plan == null ? null : Plan.named(plan)));
    }
}
