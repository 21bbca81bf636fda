package dev.headgate.internal.queue;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Call;
import dev.headgate.internal.alert.Alerts;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.SimulatedTime;
import dev.headgate.internal.config.RulesTexts;
import dev.headgate.internal.fleet.Fleet;
import dev.headgate.internal.listener.Listeners;
import dev.headgate.internal.observe.Observers;
import dev.headgate.internal.permit.Billing;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.policy.SourceExtractor;
import dev.headgate.internal.store.tier.SimulatedRedis;
import dev.headgate.internal.store.tier.TierRig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Nodes with real queues, permits and local tiers, over one simulated Redis that is half a millisecond away. */
final class SimulatedNodes {
    final SimulatedTime time;
    final List<TierRig> rigs = new ArrayList<>();

    private final List<WaitQueues> queues = new ArrayList<>();
    private final CompiledRules rules;

    SimulatedNodes(int nodes, String policies) {
        TierRig first = new TierRig(nodes);
        this.time = first.time;
        this.rules = new CompiledRules(
                RulesTexts.read("policies:\n" + policies.indent(2)),
                new SourceExtractor(Map.of(), Map.of()),
                new Fleet(null, time::epochMicros, 1, false, () -> "", forgotten -> {}).interventions());
        Random jitter = new Random(nodes);
        for (int i = 0; i < nodes; i++) {
            TierRig rig = i == 0 ? first : first.anotherNode();
            rig.link.fates = () -> SimulatedRedis.Fate.slow(100 + jitter.nextInt(300), 100 + jitter.nextInt(300));
            Listeners listeners = new Listeners(List.of(), time);
            Observers observers = new Observers((policy, who, plan) -> null, rig.store, listeners, time::epochMicros);
            PermitIssuer issuer = new PermitIssuer(
                    rig.store,
                    new Alerts(rig.store, time, time::epochMicros, listeners, () -> null),
                    observers,
                    new Billing(listeners, observers, time, time::epochMicros),
                    time);
            WaitQueues waiting = new WaitQueues(issuer, time, true, 10_000);
            issuer.onFreed(waiting::wake);
            rigs.add(rig);
            queues.add(waiting);
        }
    }

    /** Makes a call that holds its permit for a time. Once it is granted, its wait is told. */
    void call(int node, Call call, long heldMicros, LongConsumer granted, Runnable ended) {
        ResolvedCall resolved = ResolvedCall.of(rules, API.unwrap(call), false);
        long start = time.micros();
        Futures.onSuccess(queues.get(node).enter(resolved, resolved.maxWait().toNanos() / 1_000, false), permit -> {
            if (permit.granted()) {
                granted.accept(time.micros() - start);
            }
            time.schedule(heldMicros, () -> {
                permit.close();
                ended.run();
            });
        });
    }

    /** So many callers, each of whom calls again as soon as their last call has ended, while the condition holds. */
    void flood(
            int node, int callers, Call call, LongSupplier heldMicros, BooleanSupplier goesOn, LongConsumer granted) {
        for (int i = 0; i < callers && goesOn.getAsBoolean(); i++) {
            long held = heldMicros.getAsLong();
            call(
                    node,
                    call,
                    held,
                    waited -> granted.accept(held),
                    () -> flood(node, 1, call, heldMicros, goesOn, granted));
        }
    }

    void advanceSeconds(long seconds) {
        time.advanceMillis(seconds * 1_000);
    }
}
