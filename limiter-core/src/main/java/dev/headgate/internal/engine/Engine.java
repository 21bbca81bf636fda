package dev.headgate.internal.engine;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.ManualTimeSource;
import dev.headgate.Policy;
import dev.headgate.internal.alert.Alerts;
import dev.headgate.internal.alert.Listeners;
import dev.headgate.internal.concurrent.CallbackPool;
import dev.headgate.internal.concurrent.Clocks;
import dev.headgate.internal.concurrent.LastingTicker;
import dev.headgate.internal.concurrent.SystemTicker;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.config.Rules;
import dev.headgate.internal.config.RulesWatcher;
import dev.headgate.internal.fleet.Fleet;
import dev.headgate.internal.gate.GateCalls;
import dev.headgate.internal.gate.GateContext;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.observe.Observers;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.ActiveRules;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.policy.LookupThreads;
import dev.headgate.internal.policy.PlanBasis;
import dev.headgate.internal.policy.PlanCache;
import dev.headgate.internal.policy.SourceExtractor;
import dev.headgate.internal.queue.WaitQueues;
import dev.headgate.internal.store.Store;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of one limiter, put together and closed in the right order. */
public final class Engine {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    private final SystemTicker timer = new SystemTicker("headgate-timer");
    private final LastingTicker gateTimer = new LastingTicker(timer);
    private final SystemTicker fileTimer = new SystemTicker("headgate-rules");
    private final LookupThreads lookups = new LookupThreads();
    private final CallbackPool callbacks = new CallbackPool();
    private final Map<String, PlanCache> planCaches = new HashMap<>();

    private final Store store;
    private final Fleet fleet;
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
        Path file = settings.rules().watchedFile();
        RulesWatcher watcher = file == null ? null : new RulesWatcher(file, settings.rules()::read);
        Rules first = settings.rules().read();
        LongSupplier clock = Clocks.of(settings.timeSource());
        settings.planResolvers()
                .forEach((name, resolver) ->
                        planCaches.put(name, new PlanCache(name, resolver, lookups, Clocks.steady(clock))));
        SourceExtractor extractor = new SourceExtractor(settings.resolvers(), planCaches);
        first.policies().forEach(extractor::check);

        // Redis keeps its own time, so only counters in this JVM can be waited for on a manual clock.
        boolean shared = Stores.isShared(first.redis(), settings.redissonClient());
        Ticker ticker = !shared && settings.timeSource() instanceof ManualTimeSource time ? API.unwrap(time) : timer;
        boolean manual = !ticker.equals(timer);
        OpenedStore opened = Stores.open(first, settings.redissonClient(), timer, clock);
        store = opened.store();
        fleet = new Fleet(
                opened.fleet(),
                clock,
                first.redis().nodes(),
                first.redis().masksCallers(),
                () -> rules().current().digest(),
                fingerprints -> planCaches.values().forEach(cache -> cache.forget(fingerprints)));
        rules = new ActiveRules(new CompiledRules(first, extractor, fleet.interventions()));

        listeners = new Listeners(settings.listeners());
        alerts = new Alerts(
                store,
                ticker,
                clock,
                listeners,
                () -> rules.current().definition().webhook());
        Observers observers = new Observers(this::account, store);
        issuer = new PermitIssuer(store, alerts, observers, ticker);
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
        console = new EngineConsole(
                rules,
                accounts,
                fleet,
                observers,
                store,
                issuer,
                waitQueues,
                gates,
                watcher,
                clock,
                ticker,
                shutdownWait);
        fleet.start();
        if (watcher != null) {
            watcher.start(fileTimer, this::reload);
        }
    }

    private Account account(Policy policy, Identity who, @Nullable PlanBasis plan) {
        return new CallerAccount(rules, accounts, policy, who, plan, true);
    }

    private void reload(Rules changed) {
        Rules before = rules.current().definition();
        rules.replace(changed);
        console.noteReload();
        if (!changed.redis().equals(before.redis())
                || !changed.maxKeys().equals(before.maxKeys())
                || changed.maxWaiting() != before.maxWaiting()) {
            LOG.warn("The changes under \"redis\" and \"local\" take effect at the next start");
        }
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

    public void close() {
        if (rules.close()) {
            fileTimer.close();
            gates.close();
            gateTimer.handOver();
            waitQueues.close();
            shutdownWait.await();
            rules.end();
            fleet.close(store.status().outage() == null);
            issuer.close();
            timer.close();
            alerts.close();
            listeners.close();
            callbacks.finish();
            lookups.close();
        }
    }
}
