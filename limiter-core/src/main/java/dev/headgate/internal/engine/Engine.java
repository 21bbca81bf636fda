package dev.headgate.internal.engine;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.ManualTimeSource;
import dev.headgate.Policy;
import dev.headgate.internal.alert.Alerts;
import dev.headgate.internal.concurrent.CallbackPool;
import dev.headgate.internal.concurrent.Clocks;
import dev.headgate.internal.concurrent.LastingTicker;
import dev.headgate.internal.concurrent.SystemTicker;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.config.Rules;
import dev.headgate.internal.config.RulesSource;
import dev.headgate.internal.fleet.Fleet;
import dev.headgate.internal.gate.GateCalls;
import dev.headgate.internal.gate.GateContext;
import dev.headgate.internal.listener.Listeners;
import dev.headgate.internal.listener.Reports;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.observe.Observers;
import dev.headgate.internal.permit.Billing;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.ActiveRules;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.policy.PlanBasis;
import dev.headgate.internal.policy.SourceExtractor;
import dev.headgate.internal.queue.WaitQueues;
import dev.headgate.internal.resolver.LookupThreads;
import dev.headgate.internal.resolver.PlanCache;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.memory.MemoryStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The parts of one limiter, put together and closed in the right order. */
public final class Engine {

    private final SystemTicker timer = new SystemTicker("headgate-timer");
    private final LastingTicker gateTimer = new LastingTicker(timer);

    private final LookupThreads lookups = new LookupThreads();
    private final CallbackPool callbacks = new CallbackPool();
    private final Map<String, PlanCache> planCaches = new HashMap<>();

    private final Store store;
    private final Fleet fleet;
    private final Reloads reloads;
    private final Listeners listeners;
    private final Alerts alerts;

    private final EngineConsole console;
    private final PermitIssuer issuer;
    private final WaitQueues waitQueues;

    private final AccountOperations accounts;
    private final GateContext gates;

    private final ActiveRules rules;
    private final Acquirer acquirer;
    private final ShutdownWait shutdownWait;

    public Engine(LimiterSettings settings) {
        LongSupplier clock = Clocks.of(settings.timeSource());
        listeners = new Listeners(settings.listeners(), timer);
        reloads = new Reloads(settings.rules(), listeners, clock);
        Rules first = settings.rules().read();
        settings.planResolvers()
                .forEach((name, resolver) ->
                        planCaches.put(name, new PlanCache(name, resolver, lookups, Clocks.steady(clock))));
        SourceExtractor extractor = new SourceExtractor(settings.resolvers(), planCaches);
        first.policies().forEach(extractor::check);

        // Redis keeps its own time, so only counters in this JVM can be waited for on a manual clock.
        boolean shared = Stores.isShared(first.redis(), settings.client());
        Ticker ticker = !shared && settings.timeSource() instanceof ManualTimeSource time ? API.unwrap(time) : timer;
        boolean manual = !ticker.equals(timer);
        OpenedStore opened = Stores.open(first, settings.client(), timer, clock);
        store = opened.store();
        fleet = new Fleet(
                opened.fleet(),
                clock,
                first.redis().nodes(),
                first.redis().masksCallers(),
                () -> rules().current().digest(),
                fingerprints -> planCaches.values().forEach(cache -> cache.forget(fingerprints)));
        rules = new ActiveRules(new CompiledRules(first, extractor, fleet.interventions()));

        store.onOutage(cause -> {
            Reports.OfOutage report =
                    new Reports.OfOutage(Clocks.instant(clock.getAsLong()), Optional.ofNullable(cause));
            listeners.tell(listener -> listener.onOutage(report));
        });
        alerts = new Alerts(
                store,
                ticker,
                clock,
                listeners,
                () -> rules.current().definition().webhook());
        Observers observers = new Observers(this::account, store, listeners, clock);
        issuer = new PermitIssuer(store, alerts, observers, new Billing(listeners, observers, ticker, clock), ticker);
        waitQueues = new WaitQueues(issuer, ticker, shared, first.maxWaiting());
        issuer.onFreed(waitQueues::wake);
        accounts = new AccountOperations(issuer, fleet.interventions());
        FastPaths fastPaths = new FastPaths(store, issuer, waitQueues, observers);
        acquirer = new Acquirer(rules, fastPaths, waitQueues, issuer, observers, ticker, manual ? null : callbacks);
        gates = new GateContext(
                acquirer,
                issuer,
                event -> {
                    observers.tell(event);
                    listeners.tell(event);
                },
                manual ? ticker : gateTimer,
                clock,
                manual ? Runnable::run : callbacks);
        shutdownWait = new ShutdownWait(rules, issuer);
        String counters = Stores.describe(first.redis(), settings.client());
        console = new EngineConsole(
                rules,
                accounts,
                fleet,
                observers,
                store,
                issuer,
                waitQueues,
                gates,
                reloads,
                listeners,
                clock,
                ticker,
                shutdownWait,
                counters,
                this::forgetCalls);
        fleet.start();
        reloads.watch(rules);
        StartUpLine.log(console, first.policies().size(), shared ? null : settings.unusedRedisCure());
    }

    private Account account(Policy policy, Identity who, @Nullable PlanBasis plan) {
        return new CallerAccount(rules, accounts, policy, who, plan, true);
    }

    public void replaceRules(UnaryOperator<RulesSource> change) {
        reloads.replace(rules, change);
    }

    public ActiveRules rules() {
        return rules;
    }

    public Acquirer acquirer() {
        return acquirer;
    }

    public AccountOperations accounts() {
        return accounts;
    }

    public Console console() {
        return console;
    }

    public GateCalls gates() {
        return new GateCalls(rules, gates);
    }

    public void forgetPlan(String key) {
        planCaches.values().forEach(cache -> cache.forget(key));
        fleet.forgetPlanElsewhere(key);
    }

    private void forgetCalls() {
        if (!(store instanceof MemoryStore counters)) {
            throw new IllegalStateException("counters in Redis are not this limiter's to forget");
        }
        waitQueues.refuseAll();
        issuer.freeAllSlots();
        counters.clear();
        fleet.interventions().forgetAll();
        alerts.forgetRaised();
        planCaches.values().forEach(cache -> cache.forget(fingerprint -> true));
    }

    public void close() {
        if (rules.close()) {
            reloads.close();
            gates.close();
            gateTimer.handOver();
            waitQueues.close();
            shutdownWait.await();
            rules.end();
            issuer.billing().close();
            fleet.close(store.status().outage() == null);
            issuer.close();
            timer.close();
            alerts.close();
            listeners.close(rules.current().definition().shutdownTimeout());
            callbacks.finish();
            lookups.close();
        }
    }
}
