package dev.headgate.internal.queue;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Permit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Threads wait, cancel and time out against one another on real timers. The seeds fix what each thread does, and the
 * scheduler the rest, so only what must hold in any order is asserted.
 */
class WaitingStressTest {
    private static final int THREADS = 8;
    private static final int CALLS_EACH = 150;
    private static final int USERS = 3;
    private static final int SEATS = 12;
    private static final String RULES = """
            local: { max-waiting: 12 }
            policies:
              user:
                limits: { pace: { allow: 1000/s, algorithm: leaky-bucket }, slots: 2 concurrent }
                queue: { size: 6, max-wait: 20ms }
              team:
                limits: { slots: 3 concurrent, tokens: { allow: 100k tokens/300days, algorithm: sliding-log } }
                queue: { size: 12, max-wait: 20ms }
                slow-down: { after: 1%, step: 1ms, max: 1ms }
              spare: { limit: 1 concurrent, queue: { size: 100, max-wait: 1h } }
            """;

    private final AtomicLong tokensKept = new AtomicLong();
    private final AtomicInteger inTeam = new AtomicInteger();
    private final AtomicIntegerArray inUser = new AtomicIntegerArray(USERS);

    @Nodes.OnBothStores
    void everyCallEndsAndOnlyThoseThatWereGrantedAreCharged(Nodes nodes) throws Exception {
        Limiter limiter = nodes.start(nodes.builder(RULES).timeSource(Instant::now));

        List<CompletableFuture<?>> calls = Nodes.atOnce(THREADS, seed -> run(limiter, new Random(seed))).stream()
                .flatMap(List::stream)
                .toList();

        assertThat(CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)))
                .succeedsWithin(ofSeconds(30));
        assertThat(tokensKept).hasPositiveValue();
        Nodes.assertUsed(limiter, Call.to("team", "t"), 0, tokensKept.get());
        for (int user = 0; user < USERS; user++) {
            Nodes.assertUsed(limiter, Call.to("user", "u" + user), 0, 0);
        }
        assertEverySeatIsFree(limiter);
    }

    private List<CompletableFuture<?>> run(Limiter limiter, Random random) {
        List<CompletableFuture<?>> ends = new ArrayList<>();
        for (int i = 0; i < CALLS_EACH; i++) {
            int user = random.nextInt(USERS);
            int tokens = 1 + random.nextInt(20);
            Call call = Call.to("user", "u" + user).and("team", "t").withCost(Cost.of("tokens", tokens));
            Duration maxWait = ofMillis(random.nextInt(30));
            int way = random.nextInt(4);
            if (way == 0) {
                use(limiter.tryAcquire(call), user, tokens);
            } else if (way == 1) {
                use(acquire(limiter, call, maxWait), user, tokens);
            } else {
                CompletableFuture<Permit> turn = limiter.acquireAsync(call, maxWait);
                ends.add(turn.handle((permit, cancelled) -> permit != null && use(permit, user, tokens)));
                LockSupport.parkNanos(random.nextInt(2_000_000));
                if (way == 2) {
                    turn.cancel(false);
                }
            }
        }
        return ends;
    }

    private static Permit acquire(Limiter limiter, Call call, Duration maxWait) {
        try {
            return limiter.acquire(call, maxWait);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private boolean use(Permit permit, int user, int tokens) {
        try (permit) {
            if (permit.granted()) {
                assertThat(inTeam.incrementAndGet()).isLessThanOrEqualTo(3);
                assertThat(inUser.incrementAndGet(user)).isLessThanOrEqualTo(2);
                LockSupport.parkNanos(100_000L * tokens);
                permit.settle(Cost.of("tokens", tokens / 2 + 3));
                tokensKept.addAndGet(tokens / 2 + 3);
                inUser.decrementAndGet(user);
                inTeam.decrementAndGet();
            }
            return permit.granted();
        }
    }

    /** One call more than there are seats is made, and exactly one is refused. */
    private static void assertEverySeatIsFree(Limiter limiter) {
        Call spare = Call.to("spare", "k");
        try (Permit holder = limiter.tryAcquire(spare)) {
            List<CompletableFuture<Permit>> waiting = IntStream.rangeClosed(0, SEATS)
                    .mapToObj(i -> limiter.acquireAsync(spare))
                    .toList();
            Nodes.soon(() -> assertThat(waiting).anyMatch(CompletableFuture::isDone));
            limiter.usage(spare);
            assertThat(waiting).filteredOn(CompletableFuture::isDone).hasSize(1);
            waiting.forEach(call -> call.cancel(false));
        }
    }
}
