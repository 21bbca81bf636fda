package dev.headgate.internal.store.tier;

import static dev.headgate.internal.store.tier.TierRig.DAY;
import static dev.headgate.internal.store.tier.TierRig.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.concurrent.SimulatedTime;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.StoreStatus;
import dev.headgate.internal.store.tier.SimulatedRedis.Fate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One seeded run of calls that reserve an estimate and settle it later, on three shards of which two stall, flap and lose
 * replies. No window ends in it and no bucket refills a whole permit, so each counter must end at what its calls cost.
 */
final class BillingSimulation {
    private static final long LIMIT = 12_000;
    private static final long TIMEOUT = 100_000;
    private static final String CALM = "calm";
    private static final List<String> SHAKY = List.of("a", "b");
    private static final List<Fate> ANSWERED = List.of(
            Fate.DOWN,
            Fate.FULL,
            Fate.slow(1000, 400_000),
            Fate.slow(400_000, 1000),
            Fate.slow(40_000, 55_000),
            Fate.failing(RemoteFailure.Kind.BACKLOG));
    private static final List<Fate> UNANSWERED = List.of(Fate.REPLY_LOST, Fate.REQUEST_LOST);

    /** A counter under a limit of its own, so that what is reported lost can be told apart. Its key is its shard. */
    private static final class Budget {
        final Meter meter;
        final String key;

        /** The estimates of running calls, and the real costs of the rest. */
        long cost;

        Budget(Meter.Kind kind, String key, long amount) {
            long window = kind == Meter.Kind.BUCKET ? 366 * DAY : DAY;
            this.meter = Meter.of(key + ":" + kind, kind, amount, window)
                    .expectsReservations(true)
                    .build();
            this.key = key;
        }
    }

    private record Node(SimulatedRedis.Connection link, Store store) {}

    private final Random random;
    private final Map<String, Long> happened;
    private final SimulatedTime time = new SimulatedTime();
    private final SimulatedRedis redis = new SimulatedRedis(time);
    private final List<Node> nodes = new ArrayList<>();
    private final List<Budget> budgets = new ArrayList<>();
    private final Budget calm = new Budget(Meter.Kind.FIXED_WINDOW, CALM, 1_000_000_000);
    private final List<CompletableFuture<?>> calls = new ArrayList<>();
    private final List<Fate> faults = new ArrayList<>(ANSWERED);
    private final boolean losesReplies;
    private final boolean overruns;

    BillingSimulation(long seed, Map<String, Long> happened) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.happened = happened;
        this.losesReplies = random.nextInt(3) == 0;
        this.overruns = random.nextInt(3) == 0;
        if (losesReplies) {
            faults.addAll(UNANSWERED);
        }
        for (String shard : SHAKY) {
            for (Meter.Kind kind : Meter.Kind.values()) {
                if (kind != Meter.Kind.SLOTS && kind != Meter.Kind.LOCKOUT) {
                    budgets.add(new Budget(kind, shard, LIMIT));
                }
            }
        }
        int count = random.nextBoolean() ? 1 : 3;
        for (int i = 0; i < count; i++) {
            SimulatedRedis.Connection link = redis.connect();
            link.shards = Step::key;
            link.fates = () -> Fate.slow(1 + random.nextInt(3000), 1 + random.nextInt(3000));
            Store store = SharedStore.over(link, time, time::epochMicros, TIMEOUT, count, 4000, true, random::nextLong);
            nodes.add(new Node(link, store));
        }
    }

    void run() {
        if (random.nextInt(3) == 0) {
            flapWithoutAWrite();
        }
        for (int spell = 0; spell < 40; spell++) {
            boolean flapping = random.nextInt(3) == 0;
            changeTheWeather();
            for (int call = random.nextInt(80); call > 0; call--) {
                if (flapping) {
                    changeTheWeather();
                }
                call();
                time.advance(random.nextInt(12_000), () -> {});
            }
        }
        nodes.forEach(node -> node.link().troubled.clear());
        time.advanceMillis(10_000);
        assertThat(calls).allMatch(CompletableFuture::isDone);
        calls.forEach(CompletableFuture::join);
        budgets.forEach(this::balance);
        balance(calm);
    }

    /** Probes pass and writes fail, so each breaker closes and opens again while the nodes spend their shares. */
    private void flapWithoutAWrite() {
        Budget budget = budgets.get(random.nextInt(budgets.size()));
        for (Node node : nodes) {
            node.link().probesPass = true;
            node.link().troubled.put(budget.key, Fate.FULL);
            long before = budget.cost;
            for (int i = 0; i < 60; i++) {
                ask(node, List.of(Step.take(budget.meter, budget.key, 400)), outcome -> {
                    budget.cost += outcome.applied() ? 400 : 0;
                });
                time.advanceMillis(1 + random.nextInt(100));
            }
            assertThat(budget.cost - before).as("a node's use in outages").isEqualTo(LIMIT / nodes.size());
            count("share spent");
        }
        nodes.forEach(node -> node.link().probesPass = false);
    }

    private void changeTheWeather() {
        for (Node node : nodes) {
            for (String shard : SHAKY) {
                if (random.nextInt(5) < 2) {
                    node.link().troubled.put(shard, faults.get(random.nextInt(faults.size())));
                } else {
                    node.link().troubled.remove(shard);
                }
            }
        }
    }

    private void call() {
        Node node = nodes.get(random.nextInt(nodes.size()));
        Budget first = random.nextInt(8) == 0 ? calm : budgets.get(random.nextInt(budgets.size()));
        Budget second = random.nextInt(4) == 0 ? budgets.get(random.nextInt(budgets.size())) : first;
        List<Budget> charged = second == first ? List.of(first) : List.of(first, second);
        long estimate = 1L + random.nextInt(600);
        List<Step> steps = charged.stream()
                .map(budget -> Step.take(budget.meter, budget.key, estimate).reserving())
                .toList();
        count(first.key.equals(second.key) ? "on one shard" : "spanning");
        ask(node, steps, outcome -> {
            if (second == calm) {
                assertThat(outcome.degraded())
                        .as("a call on the calm shard is degraded")
                        .isFalse();
            }
            if (outcome.applied()) {
                count(outcome.degraded() ? "degraded grant" : "granted");
                admitted(node, charged, outcome.readings(), estimate);
            } else {
                count(outcome.degraded() ? "degraded refusal" : "refused");
            }
        });
    }

    private void admitted(Node node, List<Budget> charged, List<Reading> readings, long estimate) {
        for (Budget budget : charged) {
            budget.cost += estimate;
            if (nodes.size() == 1 && !overruns && !losesReplies) {
                assertThat(budget.cost)
                        .as("admitted under %s", budget.meter)
                        .isLessThanOrEqualTo(budget.meter.amount());
            }
        }
        boolean over = overruns && random.nextInt(8) == 0;
        long real = over ? estimate + 1 + random.nextInt(100) : random.nextInt((int) estimate / 2 + 1);
        time.schedule(random.nextInt(random.nextBoolean() ? 300_000 : 3 * (int) SECOND), () -> {
            count(over ? "overrun" : "refund");
            List<Step> steps = new ArrayList<>();
            for (int i = 0; i < charged.size(); i++) {
                charged.get(i).cost += real - estimate;
                steps.add(TierRig.settlement(readings.get(i), charged.get(i).key, real));
            }
            ask(node, steps, outcome -> {});
        });
    }

    private void ask(Node node, List<Step> steps, Consumer<Outcome> then) {
        long start = time.micros();
        calls.add(node.store().apply(steps).thenAccept(outcome -> {
            assertThat(time.micros() - start).as("the time to an answer").isLessThanOrEqualTo(TIMEOUT * 3 / 2);
            then.accept(outcome);
        }));
    }

    private void balance(Budget budget) {
        StoreStatus.Loss lost = nodes.stream()
                .flatMap(node -> node.store().status().losses().stream())
                .filter(loss -> loss.limit().equals(budget.meter.series()))
                .reduce(new StoreStatus.Loss("", 0, 0, 0), StoreStatus.Loss::plus);
        count(lost.count() == 0 ? "exact counter" : "counter with a loss");
        long rounding = budget.meter.kind() == Meter.Kind.BUCKET ? 1 : 0;
        assertThat(redis.used(budget.meter, budget.key))
                .as("charged under %s for calls that cost %d, with %s", budget.meter, budget.cost, lost)
                .isBetween(budget.cost - lost.uncharged(), budget.cost + lost.unrefunded() + rounding);
        if (!losesReplies) {
            assertThat(lost.count())
                    .as("losses though every request was answered")
                    .isZero();
            Outcome usage = peek(budget);
            assertThat(usage.readings().get(0).reserved()).as("still reserved").isZero();
        }
    }

    private Outcome peek(Budget budget) {
        CompletableFuture<Outcome> answer = nodes.get(0).store().apply(List.of(Step.peek(budget.meter, budget.key)));
        time.advanceMillis(10);
        return answer.getNow(null);
    }

    private void count(String event) {
        happened.merge(event, 1L, Long::sum);
    }
}
