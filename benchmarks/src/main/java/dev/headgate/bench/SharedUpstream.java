package dev.headgate.bench;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three limiters on one Redis in front of an upstream, whose calls take {@link #CALL_MILLIS} on average. */
final class SharedUpstream implements AutoCloseable {
    static final int CALL_MILLIS = 100;

    private static final int NODES = 3;
    private static final int TENANTS = 6;
    private static final int SECONDS = 20;
    private static final int TOKENS_A_SECOND = 20_000;
    private static final Call LLM = Call.to("llm", "model");

    /** Of the slots' time, and in percent of an even share of it. */
    record SlotShares(double busyPercent, double leastPercent, double mostPercent) {}

    /** Jain's index is over the tokens of the batch's tenants. */
    record Flood(double interactiveP99Millis, double jain, double usedPercent) {}

    private final List<Limiter> nodes;
    private final ScheduledExecutorService upstream = Executors.newSingleThreadScheduledExecutor();
    private final Random random = new Random(1);
    private volatile boolean counting;
    private volatile boolean closed;

    private SharedUpstream(String redisUrl, Policy.Builder policy) {
        Policy llm = policy.queue(200, Duration.ofMinutes(1))
                .onOutage(Policy.OnOutage.DENY)
                .build();
        String prefix = UUID.randomUUID().toString();
        this.nodes = Stream.generate(() -> Limiter.builder()
                        .policy(llm)
                        .redisUrl(redisUrl)
                        .redisPrefix(prefix)
                        .redisTimeout(Duration.ofSeconds(10))
                        .shutdownTimeout(Duration.ZERO)
                        .nodes(NODES)
                        .build())
                .limit(NODES)
                .toList();
    }

    /** The first node has five times the others' callers, and a second's start. */
    static SlotShares shareSlots(String redisUrl, int slots) throws InterruptedException {
        try (SharedUpstream run =
                new SharedUpstream(redisUrl, Policy.named("llm").limit(Limit.concurrent(slots)))) {
            AtomicLongArray heldMillis = new AtomicLongArray(NODES);
            for (int i = 0; i < NODES; i++) {
                int node = i;
                run.flood(node, node == 0 ? 100 : 20, LLM, millis -> heldMillis.addAndGet(node, millis));
                Thread.sleep(1_000);
            }
            run.counting = true;
            Thread.sleep(SECONDS * 1_000L);
            run.counting = false;
            LongSummaryStatistics held =
                    IntStream.range(0, NODES).mapToLong(heldMillis::get).summaryStatistics();
            return new SlotShares(
                    held.getSum() / 10.0 / SECONDS / slots,
                    100 * held.getMin() / held.getAverage(),
                    100 * held.getMax() / held.getAverage());
        }
    }

    /** Interactive calls come at random, and want about 30% of the tokens. The batch's tenants differ in callers and costs. */
    static Flood prioritise(String redisUrl, boolean withBatch, int headroom) throws InterruptedException {
        Policy.Builder policy = Policy.named("llm")
                .limit("tokens", TOKENS_A_SECOND + " tokens/s")
                .limit("inflight", Limit.concurrent(16))
                .priorities("interactive", "batch");
        try (SharedUpstream run =
                new SharedUpstream(redisUrl, headroom == 0 ? policy : policy.headroom("interactive", headroom))) {
            AtomicLongArray tokens = new AtomicLongArray(TENANTS + 1);
            for (int i = 0; withBatch && i < NODES * TENANTS; i++) {
                int tenant = i % TENANTS;
                long cost = 100 + 100L * tenant;
                run.flood(
                        i / TENANTS,
                        10 + 8 * tenant,
                        LLM.withTenant("t" + tenant).withCost(Cost.of("tokens", cost)),
                        millis -> tokens.addAndGet(tenant, cost));
            }
            Thread.sleep(3_000);
            Queue<Long> waits = new ConcurrentLinkedQueue<>();
            long start = System.nanoTime();
            int sent = 0;
            run.counting = true;
            for (; System.nanoTime() - start < SECONDS * 1_000_000_000L; sent++) {
                long asked = System.nanoTime();
                run.call(
                        sent % NODES,
                        LLM.withPriority("interactive").withCost(Cost.of("tokens", 300)),
                        millis -> {
                            waits.add(System.nanoTime() - asked);
                            tokens.addAndGet(TENANTS, run.counting ? 300 : 0);
                        },
                        () -> {});
                Thread.sleep(run.random.nextInt(100));
            }
            run.counting = false;
            double seconds = (System.nanoTime() - start) / 1e9;
            Thread.sleep(2_000);
            if (waits.size() != sent) {
                throw new IllegalStateException("an interactive call was not served");
            }
            double batch = IntStream.range(0, TENANTS).mapToDouble(tokens::get).sum();
            double squares = IntStream.range(0, TENANTS)
                    .mapToDouble(i -> Math.pow((double) tokens.get(i), 2))
                    .sum();
            return new Flood(
                    waits.stream().sorted().toList().get(sent * 99 / 100) / 1e6,
                    batch * batch / TENANTS / squares,
                    100 * (batch + (double) tokens.get(TENANTS)) / seconds / TOKENS_A_SECOND);
        }
    }

    /** Each caller calls again as soon as their last call has ended. */
    private void flood(int node, int callers, Call call, LongConsumer counted) {
        for (int i = 0; i < callers && !closed; i++) {
            call(
                    node,
                    call,
                    millis -> {
                        if (counting) {
                            counted.accept(millis);
                        }
                    },
                    () -> flood(node, 1, call, counted));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A call that fails is missing from the figures.
    private void call(int node, Call call, LongConsumer granted, Runnable ended) {
        nodes.get(node).acquireAsync(call).thenAccept(permit -> {
            long millis = CALL_MILLIS / 2L + random.nextInt(CALL_MILLIS + 1);
            if (permit.granted()) {
                granted.accept(millis);
            }
            upstream.schedule(
                    () -> {
                        permit.close();
                        ended.run();
                    },
                    millis,
                    TimeUnit.MILLISECONDS);
        });
    }

    @Override
    public void close() {
        closed = true;
        upstream.shutdownNow();
        nodes.forEach(Limiter::close);
    }
}
