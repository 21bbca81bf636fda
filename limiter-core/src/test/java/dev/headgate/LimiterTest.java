package dev.headgate;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.atOnce;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.granted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Nodes.OnRedis;
import dev.headgate.testing.LogCapture;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class LimiterTest {
    private static final String RULES = """
            policies:
              user: { limit: 3/month }
              team: { limit: 5/month }
              tokens: { limit: 1000 tokens/month }
              closed: { limit: 0/min }
              open: { limit: unlimited }
              everyone: { key: global, limit: 2/month }
              keyed: { key: header:x-key | principal, limit: 1/month }
              joined: { key: header:a + header:b, limit: 1/month }
              address: { key: ip, limit: 1/month }
            """;

    @OnBothStores
    void aPermitSaysWhereItsLimitStands(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Permit first = limiter.tryAcquire("user", "ann", Cost.of("requests", 2));
        assertThat(first.granted()).isTrue();
        assertThat(first.remaining()).isEqualTo(1);
        assertThat(first.retryAfter()).isEmpty();
        assertThat(first.degraded()).isFalse();

        Permit second = limiter.tryAcquire("user", "ann", Cost.of("requests", 2));
        assertThat(second.granted()).isFalse();
        assertThat(second.remaining()).isEqualTo(1);
        assertThat(second.retryAfter()).isPresent();
        assertThat(limiter.tryAcquire("user", "ann").granted()).isTrue();
        assertThat(limiter.tryAcquire("user", "bob").remaining()).isEqualTo(2);
    }

    @OnBothStores
    void thereIsNoRetryAfterWhereWaitingCannotHelp(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        assertThat(List.of(
                        limiter.tryAcquire("closed", "ann"), limiter.tryAcquire("user", "ann", Cost.of("requests", 4))))
                .allMatch(permit -> !permit.granted() && permit.retryAfter().isEmpty());

        Permit open = limiter.tryAcquire("open", "ann");
        assertThat(open.granted()).isTrue();
        assertThat(open.remaining()).isEqualTo(Long.MAX_VALUE);
        assertThat(open.limits()).isEmpty();
    }

    @OnManualClock
    void aRefusedCallFitsAfterItsRetryAfterAndNoSooner(Nodes nodes) {
        for (Algorithm algorithm : Algorithm.values()) {
            Limit limit = Limit.parse("3/7s").withAlgorithm(algorithm);
            Limiter limiter = nodes.start(
                    nodes.builder().policy(Policy.named("api").limit(limit).build()));
            granted(limiter, Call.to("api", "ann"), 3);
            Duration wait = limiter.tryAcquire("api", "ann").retryAfter().orElseThrow();
            nodes.time.advance(wait.minusNanos(1_000));
            assertThat(limiter.tryAcquire("api", "ann").granted())
                    .as("%s", limit)
                    .isFalse();
            nodes.time.advance(Duration.ofNanos(1_000));
            assertThat(limiter.tryAcquire("api", "ann").granted())
                    .as("%s", limit)
                    .isTrue();
        }
    }

    @OnBothStores
    void severalPoliciesAreChargedTogetherOrNotAtAll(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call ann = Call.to("user", "ann").and("team", "red");
        Call bob = Call.to("user", "bob").and("team", "red");
        assertThat(granted(limiter, ann, 10)).isEqualTo(3);
        assertUsed(limiter, ann, 3, 3);
        assertThat(granted(limiter, bob, 10)).isEqualTo(2);
        assertUsed(limiter, bob, 2, 5);
        assertThat(limiter.tryAcquire(bob).limits())
                .extracting(Usage::name, Usage::exceeded)
                .containsExactly(tuple("user", false), tuple("team", true));
    }

    @OnBothStores
    void manyThreadsGetExactlyTheLimit(Nodes nodes) throws Exception {
        Limiter limiter = nodes.start("policies: { user: { limit: 100/month }, team: { limit: 700/month } }");
        List<Integer> granted =
                atOnce(16, i -> granted(limiter, Call.to("user", "u" + i).and("team", "red"), 60));
        assertThat(granted.stream().mapToInt(count -> count).sum()).isEqualTo(700);
        for (int i = 0; i < 16; i++) {
            assertUsed(limiter, Call.to("user", "u" + i), granted.get(i));
        }
    }

    @OnBothStores
    void aPolicyNamedTwiceIsChargedOnceAtTheHigherCost(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call once = Call.to("team", "red");
        limiter.tryAcquire(once.and(once.withCost(Cost.of("requests", 3))).and(once));
        assertUsed(limiter, once, 3);
    }

    @OnBothStores
    void valuesFromDifferentSourcesNeverShareACounter(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        for (String source : List.of("header:x-key", "principal", "ip", "nothing")) {
            assertThat(granted(limiter, Call.to("keyed", caller(source, "10.0.0.1")), 2))
                    .as(source)
                    .isOne();
        }
        assertThat(granted(limiter, Call.to("keyed", caller("header:x-key", " ", "principal", "10.0.0.1")), 1))
                .isZero();
        assertThat(granted(limiter, Call.to("joined", caller("header:a", "1", "header:b", "23")), 2))
                .isOne();
        assertThat(granted(limiter, Call.to("joined", caller("header:a", "12", "header:b", "3")), 2))
                .isOne();
    }

    @OnBothStores
    void aKeyFromCodeStandsForThePolicysFirstSource(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        limiter.tryAcquire("keyed", "k1");
        assertUsed(limiter, Call.to("keyed", caller("header:x-key", "k1")), 1);
        limiter.tryAcquire("everyone", "ann");
        assertUsed(limiter, Call.to("everyone", "bob"), 1);
        limiter.tryAcquire("address", "2001:db8::1");
        assertUsed(limiter, Call.to("address", "2001:DB8::2"), 1);
    }

    @OnBothStores
    void oddKeysAreCountedApart(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        String huge = "k".repeat(100_000);
        for (String key : List.of("", "{}", "a:b", "a\r\nb", "张三", "\ud800", "\ud801", "?", huge, huge + "k")) {
            assertThat(granted(limiter, Call.to("user", key), 4)).isEqualTo(3);
        }
    }

    @OnBothStores
    void aPolicyThatTheLimiterDoesNotHoldHasItsOwnCounters(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Caller ann = caller("principal", "ann");
        assertThat(granted(
                        limiter, Call.to(Policy.named("user").limit("3/month").build(), ann), 4))
                .isEqualTo(3);
        assertUsed(limiter, Call.to(Policy.named("user").limit("3/month").build(), ann), 3);
        assertUsed(limiter, Call.to(limiter.policy("user"), ann), 0);
    }

    @OnBothStores
    void misuseIsExplainedAndChargesNothing(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call ann = Call.to("user", "ann");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.tryAcquire(ann.and("taem", "red")))
                .withMessage("unknown policy \"taem\"; did you mean \"team\"?");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.tryAcquire(ann.withCost(Cost.of("images", 1))))
                .withMessageStartingWith("no limit counts the unit \"images\"");
        assertThatNullPointerException()
                .isThrownBy(() -> limiter.tryAcquire("user", null))
                .withMessage("key");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Collections.nCopies(65, ann).stream()
                        .reduce(Call::and)
                        .map(limiter::tryAcquire)
                        .orElseThrow())
                .withMessage("a call cannot name more than 64 policies");
        assertUsed(limiter, ann, 0);
    }

    @OnBothStores
    void aResolverThatThrowsChargesNothing(Nodes nodes) {
        Limiter limiter = nodes.start(
                nodes.builder("policies: { user: { limit: 3/month }, tenant: { key: tenant, limit: 3/month } }")
                        .resolver("tenant", caller -> caller.header("host").split("\\.", 2)[0]));
        Call ann = Call.to("user", "ann");
        assertThatNullPointerException().isThrownBy(() -> limiter.tryAcquire(ann.and(Call.to("tenant", caller()))));
        limiter.tryAcquire(Call.to("tenant", caller("header:host", "acme.example.com")));
        assertUsed(limiter, ann.and("tenant", "acme"), 0, 1);
    }

    @Test
    void theBuilderRefusesWhatCannotWork() {
        Policy api = Policy.named("api").key("tenant").limit("1/s").build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limiter.builder().policy(api).policy(api))
                .withMessage("the policy \"api\" is given twice");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limiter.builder().policy(api).build())
                .withMessageContaining("\"tenant\"");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limiter.builder().resolver("ip", Caller::ip))
                .withMessage("there is already a source named \"ip\"");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limiter.builder()
                        .policy(api)
                        .planResolver("tenant", Plan::named)
                        .build())
                .withMessageEndingWith("can only be the plan");
    }

    @OnBothStores
    void aClosedLimiterThrowsButItsPermitsCanStillBeClosed(Nodes nodes) {
        Limiter limiter = nodes.start("policies: { api: { limits: { tokens: 9 tokens/month, calls: 1 concurrent } } }");
        Cost cost = Cost.of("tokens", 5);
        Permit permit = limiter.tryAcquire("api", "ann", cost);
        limiter.close();
        limiter.close();
        try (LogCapture log = new LogCapture()) {
            permit.settle(Cost.of("tokens", 1));
            permit.close();
            assertThat(log.lines()).noneMatch(line -> line.startsWith("ERROR"));
        }
        List<Runnable> uses = List.of(
                () -> limiter.tryAcquire("api", "ann"),
                () -> limiter.usage("api", "ann"),
                () -> limiter.reset("api", "ann"),
                () -> limiter.grant("api", "ann", cost),
                () -> limiter.record("api", "ann", cost));
        for (Runnable use : uses) {
            assertThatIllegalStateException().isThrownBy(use::run).withMessage("the limiter is closed");
        }
    }

    @OnBothStores
    void closingLeavesNoThread(Nodes nodes) throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        CountDownLatch alerted = new CountDownLatch(1);
        Limiter limiter = nodes.start(nodes.builder("""
                        policies:
                          api:
                            plan: billing
                            limits: { calls: 1 concurrent, monthly: { allow: 10/month, warn-at: 10% } }
                        """)
                .timeSource(InstantSource.system())
                .planResolver("billing", Plan::named)
                .listener(new LimiterListener() {
                    @Override
                    public void onAlert(Alert alert) {
                        alerted.countDown();
                    }
                }));
        Permit held = limiter.tryAcquire("api", "ann");
        CompletableFuture<Permit> waiting = limiter.acquireAsync(Call.to("api", "ann"), Duration.ofMinutes(1));
        alerted.await();
        assertThat(startedSince(before)).contains("headgate-rules", "headgate-timer");

        limiter.close();
        assertThat(waiting.get().granted()).isFalse();
        // Idle workers would end by themselves after five seconds.
        await().pollInSameThread()
                .atMost(Duration.ofSeconds(4))
                .untilAsserted(() -> assertThat(startedSince(before)).isEmpty());
        held.close();
    }

    /** Leaves out the JDK's own pool, which is not the limiter's to end. */
    private static List<String> startedSince(Set<Thread> before) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread))
                .map(Thread::getName)
                .filter(name -> !name.startsWith("ForkJoinPool.commonPool"))
                .toList();
    }

    @OnRedis
    void fiveLimitsCostOneScriptCall(Nodes nodes) {
        Limiter limiter = nodes.start("""
                policies:
                  chat:
                    limits:
                      rate: 100/s
                      daily: 10k/day
                      tokens: { allow: 20k tokens/min, algorithm: sliding-window }
                      budget: 10 usd/month
                      streams: { allow: 2 concurrent, expires-after: 1h }
                """);
        Cost cost = Cost.of("tokens", 900).and("usd", new BigDecimal("0.01"));
        List<Permit> held = new ArrayList<>(List.of(limiter.tryAcquire("chat", "warm-up", cost)));
        Fleets.leave(limiter);
        long before = nodes.redis.scriptCalls();
        for (int i = 0; i < 20; i++) {
            held.add(limiter.tryAcquire("chat", "user" + i, cost));
        }
        assertThat(nodes.redis.scriptCalls() - before).isEqualTo(20);
        assertThat(held).allMatch(permit -> permit.granted() && permit.limits().size() == 5);
    }
}
