package dev.headgate.internal.permit;

import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.LimiterListener;
import dev.headgate.LimiterListener.UsageReport;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Permit;
import dev.headgate.Usage;
import dev.headgate.internal.model.Quantities;
import dev.headgate.micrometer.LimiterMetrics;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class UsageFeedTest {
    private static final String RULES = """
            policies:
              chat:
                key: principal
                limits: { calls: 1000000/year, tokens: 1000000000 tokens/year, budget: 100000 usd/year }
                refund-on: 5xx
                outage-allowance: 100%
                plans: { staff: unlimited }
              plain: { key: principal, limit: 2/min }
              trial: { key: principal, limit: 9/min, mode: shadow }
            """;
    private static final Call ANN = Call.to("chat", "ann");
    private static final Call ESTIMATED = ANN.withEstimate(cost(900, "0.09"));

    private final List<UsageReport> reports = new CopyOnWriteArrayList<>();
    private final Invoices billing = new Invoices();

    private static final class Invoices {
        void store(String id, String key, Map<String, BigDecimal> costs) {
            assertThat(List.of(id, key)).noneMatch(String::isEmpty);
            stored.add(costs);
        }

        final List<Map<String, BigDecimal>> stored = new CopyOnWriteArrayList<>();
    }

    private static Cost cost(long tokens, String usd) {
        return Cost.of("tokens", tokens).and("usd", new BigDecimal(usd));
    }

    private LimiterBuilder listening(LimiterBuilder builder) {
        return builder.listener(new LimiterListener() {
            @Override
            public void onUsage(UsageReport usage) {
                reports.add(usage);
            }
        });
    }

    /** Waits for the listener by a report that follows all others. */
    private List<String> heard(Limiter limiter) {
        String marker = UUID.randomUUID().toString();
        limiter.record("plain", marker, Cost.of("requests", 1));
        soon(() -> assertThat(reports).anyMatch(report -> report.key().equals(marker)));
        reports.removeIf(report -> report.key().equals(marker));
        return reports.stream().map(report -> report.costs().toString()).toList();
    }

    @OnBothStores
    void theManualsListenerHearsASettledCallOnceAtItsClose(Nodes nodes) {
        LimiterBuilder builder = nodes.builder(RULES);
        builder.listener(new LimiterListener() {
            @Override
            public void onUsage(UsageReport usage) {
                billing.store(usage.id(), usage.key(), usage.costs());
            }
        });
        Limiter limiter = nodes.start(listening(builder));
        Permit permit = limiter.tryAcquire(ESTIMATED.and("trial", "ann"));
        permit.settle(cost(300, "0.03"));
        assertThat(heard(limiter)).isEmpty();
        permit.close();
        permit.close();

        assertThat(heard(limiter)).containsExactly("{requests=1, tokens=300, usd=0.03}");
        assertThat(reports.get(0))
                .extracting(UsageReport::policy, UsageReport::source, UsageReport::key, UsageReport::time)
                .containsExactly("chat", "principal", "ann", nodes.time.instant());
        assertThat(billing.stored).contains(reports.get(0).costs());
    }

    @OnManualClock
    void anUnsettledCloseWaitsASecondAndALaterSettlementIsACorrection(Nodes nodes) {
        Limiter limiter = nodes.start(listening(nodes.builder(RULES)));
        Permit prompt = limiter.tryAcquire(ESTIMATED);
        Permit late = limiter.tryAcquire(ESTIMATED);
        prompt.close();
        late.close();
        nodes.time.advance(Duration.ofMillis(999));
        prompt.settle(cost(100, "0.01"));
        assertThat(heard(limiter)).containsExactly("{requests=1, tokens=100, usd=0.01}");
        nodes.time.advance(Duration.ofMinutes(1));
        late.settle(cost(1000, "0.05"));

        assertThat(heard(limiter))
                .endsWith("{requests=1, tokens=900, usd=0.09}", "{tokens=100, usd=-0.04}")
                .hasSize(3);
        assertThat(reports.get(2).corrects()).contains(reports.get(1).id());
        assertThat(reports.get(2).time()).isEqualTo(reports.get(1).time());
        assertThat(reports).extracting(UsageReport::id).doesNotHaveDuplicates();
    }

    @OnManualClock
    void anUnlimitedPlanARecordAndAPermitThatIsNeverClosedAreAllReported(Nodes nodes) {
        Limiter limiter = nodes.start(listening(nodes.builder(RULES)));
        try (Permit permit = limiter.tryAcquire(ANN.withPlan("staff"))) {
            permit.settle(cost(70, "20"));
        }
        limiter.record("chat", "ann", Cost.of("tokens", 5));
        assertThat(List.of(1, 2, 3))
                .map(i -> limiter.tryAcquire("plain", "ann").granted())
                .containsExactly(true, true, false);
        assertThat(heard(limiter)).containsExactly("{requests=1, tokens=70, usd=20}", "{tokens=5}");
        assertThat(reports.get(0).plan()).contains("staff");

        nodes.time.advance(Duration.ofMinutes(15));
        assertThat(heard(limiter)).endsWith("{requests=1}", "{requests=1}").hasSize(4);
        limiter.tryAcquire(ESTIMATED);
        limiter.close();
        assertThat(reports).hasSize(5);
    }

    @OnManualClock
    void aSlowListenerSlowsNoCallAndWhatItMissesIsCountedAndLogged(Nodes nodes) {
        Semaphore goOn = new Semaphore(0);
        AtomicInteger heard = new AtomicInteger();
        Limiter limiter = nodes.start(nodes.builder(RULES).listener(new LimiterListener() {
            @Override
            public void onUsage(UsageReport usage) {
                goOn.acquireUninterruptibly();
                heard.incrementAndGet();
            }

            @Override
            public void onRefusal(RefusalReport refusal) {}
        }));
        MeterRegistry metrics = new SimpleMeterRegistry();
        new LimiterMetrics(limiter).bindTo(metrics);
        try (LogCapture log = new LogCapture()) {
            limiter.block(Call.to("plain", "eve"), Duration.ofHours(1), "a flood");
            for (int i = 0; i < 100_003; i++) {
                limiter.record("chat", "ann", Cost.of("tokens", 7));
                limiter.tryAcquire("plain", "eve");
            }
            assertThat(metrics.get("headgate.events.dropped")
                            .tag("kind", "usage")
                            .functionCounter()
                            .count())
                    .isEqualTo(3);
            goOn.release(100_000);
            soon(() -> assertThat(heard).hasValue(100_000));
            limiter.close();
            assertThat(log.lines()).anyMatch(line -> line.equals("ERROR The usage feed lacks 21 tokens under chat"));
        }
    }

    /** Calls that end in every way, some of them twice over. */
    private static void call(Limiter limiter, Random random, int calls) {
        for (int i = 0; i < calls; i++) {
            Permit permit = limiter.tryAcquire(
                    random.nextBoolean() ? ESTIMATED : random.nextBoolean() ? ANN : ANN.withCost(cost(50, "1")));
            assertThat(permit.granted()).isTrue();
            for (int steps = random.nextInt(4); steps >= 0; steps--) {
                switch (random.nextInt(8)) {
                    case 0 -> permit.settle(cost(random.nextInt(2000), "0." + random.nextInt(200)));
                    case 1 -> permit.settle(Cost.of("tokens", random.nextInt(2000)));
                    case 2 -> permit.refund();
                    case 3 -> permit.finish(random.nextBoolean() ? 200 : 503);
                    case 4 -> DecidedPermit.of(permit).propose(Quantities.NONE.and("tokens", random.nextInt(2000)));
                    case 5 -> DecidedPermit.of(permit).giveEstimatesBack();
                    case 6 -> limiter.record(ANN.withCost(cost(3, "0.000001")));
                    default -> permit.close();
                }
            }
            permit.close();
        }
    }

    private void assertFeedAndMetricsEqualTheCounters(Limiter limiter, MeterRegistry metrics) {
        soon(() -> {
            for (Usage usage : limiter.usage(ANN)) {
                String unit = usage.limit().unit();
                BigDecimal fed = reports.stream()
                        .map(report -> report.costs().getOrDefault(unit, BigDecimal.ZERO))
                        .reduce(BigDecimal.ZERO, BigDecimal::add);
                assertThat(fed).as(unit).isPositive().isEqualByComparingTo(usage.usedAmount());
                ToDoubleFunction<String> counted = name -> metrics.get(name)
                        .tags("policy", "chat", "plan", "(none)", "unit", unit)
                        .counter()
                        .count();
                assertThat(counted.applyAsDouble("headgate.charged") - counted.applyAsDouble("headgate.refunded"))
                        .isCloseTo(fed.doubleValue(), within(1e-6));
            }
        });
    }

    @OnManualClock
    void theFeedAddsUpToTheCountersHoweverCallsEnd(Nodes nodes) {
        Limiter limiter = nodes.start(listening(nodes.builder(RULES)));
        MeterRegistry metrics = new SimpleMeterRegistry();
        new LimiterMetrics(limiter).bindTo(metrics);
        call(limiter, new Random(1), 3_000);
        nodes.time.advance(Duration.ofSeconds(1));
        assertFeedAndMetricsEqualTheCounters(limiter, metrics);
    }

    @Test
    @Tag("slow")
    void theFeedAddsUpToTheCountersThroughAnOutage() throws IOException {
        List<Boolean> outages = new CopyOnWriteArrayList<>();
        try (RedisServer redis = RedisServer.start();
                Nodes nodes = new Nodes(redis)) {
            Limiter limiter = nodes.start(listening(nodes.builder(RULES))
                    .redisTimeout(Duration.ofMillis(500))
                    .listener(new LimiterListener() {
                        @Override
                        public void onOutage(OutageReport outage) {
                            outages.add(outage.cause().isPresent());
                        }
                    }));
            MeterRegistry metrics = new SimpleMeterRegistry();
            new LimiterMetrics(limiter).bindTo(metrics);
            Random random = new Random(2);
            call(limiter, random, 200);
            redis.freeze();
            call(limiter, random, 200);
            soon(() -> assertThat(outages).endsWith(true));
            redis.thaw();
            soon(() -> assertThat(outages).endsWith(false));
            call(limiter, random, 200);
            assertFeedAndMetricsEqualTheCounters(limiter, metrics);
        }
    }

    @OnManualClock
    void metricsCountTheFastPathAndItsRefunds(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        MeterRegistry metrics = new SimpleMeterRegistry();
        new LimiterMetrics(limiter).bindTo(metrics);
        limiter.tryAcquire("plain", "ann").refund();
        granted(limiter, Call.to("plain", "ann"), 5);
        assertThat(Stream.of("charged", "refunded")
                        .map(name -> metrics.get("headgate." + name)
                                .tag("policy", "plain")
                                .counter()
                                .count()))
                .containsExactly(3.0, 1.0);
    }

    @OnManualClock
    void aListenerHearsOfEachRefusal(Nodes nodes) {
        List<String> refusals = new CopyOnWriteArrayList<>();
        Limiter limiter = nodes.start(nodes.builder(RULES).listener(new LimiterListener() {
            @Override
            public void onRefusal(RefusalReport refusal) {
                refusals.add(refusal.key() + " " + refusal.usage().orElseThrow() + " " + refusal.shadow());
            }
        }));
        granted(limiter, Call.to("plain", "ann"), 3);
        granted(limiter, Call.to("trial", "bob"), 10);
        soon(() -> assertThat(refusals).containsExactly("ann plain: 0 of 2 left false", "bob trial: 0 of 9 left true"));
    }

    @OnManualClock
    void jackson2And3WriteAUsageAndAReportWithNoModule(Nodes nodes) throws IOException {
        Limiter limiter = nodes.start(listening(nodes.builder(RULES)));
        limiter.record(ANN.withCost(cost(1000, "2.5")));
        heard(limiter);
        List<Object> both = List.of(limiter.usage(ANN).get(2), reports.get(0));

        assertThat(new com.fasterxml.jackson.databind.ObjectMapper().writeValueAsString(both))
                .isEqualTo(new tools.jackson.databind.ObjectMapper().writeValueAsString(both))
                .contains(
                        "\"quota\":100000,\"used\":2.5,\"reserved\":0,\"remaining\":99997.5",
                        "\"time\":\"2027-01-01T00:00:00Z\"",
                        "\"costs\":{\"tokens\":1000,\"usd\":2.5}");
    }

    @OnManualClock
    void aCostThatNoLimitCountsFailsNoCall(Nodes nodes) {
        Limiter limiter = nodes.start(listening(nodes.builder(
                        "policies: { p: { limit: 9 tokens/h, cost: { tokens: size }, plans: { staff: unlimited } } }"))
                .resolver("size", caller -> {
                    throw new IllegalStateException();
                }));
        assertThat(granted(limiter, Call.to("p", "ann").withPlan("staff"), 1)).isEqualTo(1);
    }
}
