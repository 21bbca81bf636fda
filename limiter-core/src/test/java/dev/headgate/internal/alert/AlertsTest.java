package dev.headgate.internal.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Alert;
import dev.headgate.Algorithm;
import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.LimiterListener;
import dev.headgate.ManualTimeSource;
import dev.headgate.Policy;
import dev.headgate.Webhook.Format;
import dev.headgate.internal.text.Spelling;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertsTest {
    private static final Limit DAILY = Limit.parse("10/day").withWarnAt(80);

    private final ManualTimeSource time = new ManualTimeSource(Instant.parse("2027-01-20T09:30:00Z"));
    private final HookServer server = new HookServer();
    private final List<Alert> heard = new CopyOnWriteArrayList<>();
    private final LimiterListener listener = new LimiterListener() {
        @Override
        public void onAlert(Alert alert) {
            heard.add(alert);
        }
    };

    @AfterEach
    void close() {
        server.close();
    }

    private static Policy.Builder api(Limit limit) {
        return Policy.named("api").key("principal").limit(limit);
    }

    private LimiterBuilder local(Policy.Builder policy) {
        return Limiter.builder().policy(policy.build()).timeSource(time).listener(listener);
    }

    private static long granted(Limiter limiter, String key, int calls) {
        return IntStream.range(0, calls)
                .filter(i -> limiter.tryAcquire("api", key).granted())
                .count();
    }

    private List<String> heard() {
        return heard.stream()
                .map(alert -> Spelling.of(alert.kind()) + " " + alert.maskedKey() + " "
                        + alert.usage().used())
                .toList();
    }

    private List<String> posted(int count) throws InterruptedException {
        List<String> posted = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            HookServer.Post post = server.next();
            posted.add(post.at("kind") + " " + post.at("key") + " " + post.at("used"));
        }
        return posted;
    }

    @Test
    void eachKindIsRaisedOnceForAKeyAndWindow() throws InterruptedException {
        List<String> expected =
                List.of("warning a 8", "exhausted a 10", "warning b 8", "warning a 8", "exhausted a 10");
        try (Limiter limiter =
                local(api(DAILY)).webhook(server.hook(Format.JSON)).build()) {
            granted(limiter, "a", 20);
            granted(limiter, "b", 10);
            granted(limiter, "c", 7);
            time.advance(Duration.ofHours(14));
            granted(limiter, "a", 20);
            time.advance(Duration.ofMinutes(30));
            granted(limiter, "a", 20);
            assertThat(posted(5)).isEqualTo(expected);
        }
        assertThat(heard()).isEqualTo(expected);
        assertThat(server.posts).isEmpty();
    }

    @Test
    void twoNodesRaiseEachOnceBetweenThem() throws InterruptedException {
        // A window that the real clock of Redis cannot leave while the test runs.
        Limit limit = DAILY.withAlgorithm(Algorithm.SLIDING_LOG);
        List<String> expected = List.of("warning a", "exhausted a", "warning b", "exhausted b");
        try (RedisServer redis = RedisServer.start()) {
            LimiterBuilder node = Limiter.builder()
                    .policy(api(limit).build())
                    .redisUrl(redis.url())
                    .redisTimeout(Duration.ofSeconds(20))
                    .listener(listener)
                    .webhook(server.hook(Format.JSON));
            try (Limiter one = node.build();
                    Limiter two = node.build()) {
                for (String key : List.of("a", "b")) {
                    for (int i = 0; i < 20; i++) {
                        assertThat(granted(i % 2 == 0 ? one : two, key, 1)).isEqualTo(i < 10 ? 1 : 0);
                    }
                }
                assertThat(posted(4)).map(AlertsTest::kindAndKey).containsExactlyInAnyOrderElementsOf(expected);
            }
        }
        assertThat(heard()).map(AlertsTest::kindAndKey).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(server.posts).isEmpty();
    }

    private Limiter oneOf(int nodes, RedisServer redis) {
        return Limiter.builder()
                .policy(api(DAILY.withAlgorithm(Algorithm.SLIDING_LOG)).build())
                .redisUrl(redis.url())
                .nodes(nodes)
                .listener(listener)
                .webhook(server.hook(Format.JSON))
                .build();
    }

    @Test
    void theOnlyNodeStillAlertsOnceWithoutRedis() {
        try (RedisServer redis = RedisServer.start();
                Limiter limiter = oneOf(1, redis)) {
            redis.kill();
            assertThat(granted(limiter, "a", 20)).isEqualTo(10);
            await().until(() -> heard.size() >= 2);
        }
        assertThat(heard).map(Alert::kind).containsExactlyInAnyOrder(Alert.Kind.WARNING, Alert.Kind.EXHAUSTED);
    }

    @Test
    void aShareAlertsOnlyOfARefusalThatStandsWhateverTheOthersUsed() {
        try (RedisServer redis = RedisServer.start();
                Limiter limiter = oneOf(2, redis)) {
            redis.kill();
            assertThat(granted(limiter, "guess", 20)).isEqualTo(5);
            assertThat(granted(limiter, "sure", 5)).isEqualTo(5);
            Call tooLarge = Call.to("api", "sure").withCost(Cost.of("requests", 6));
            assertThat(limiter.tryAcquire(tooLarge).granted()).isFalse();
            await().until(() -> !heard.isEmpty());
        }
        assertThat(heard).map(alert -> alert.kind() + " " + alert.key()).containsExactly("EXHAUSTED sure");
    }

    private static String kindAndKey(String alert) {
        return alert.substring(0, alert.lastIndexOf(' '));
    }

    @Test
    void aShortLimitAlertsOnlyIfAskedAndAtMostOnceAMinute() {
        try (Limiter limiter = local(api(Limit.parse("10/s"))).build()) {
            assertThat(granted(limiter, "quiet", 20)).isEqualTo(10);
        }
        try (Limiter limiter = local(api(Limit.parse("10/s").withWarnAt(50))).build()) {
            for (int second = 0; second <= 60; second++) {
                granted(limiter, "a", 20);
                time.advance(Duration.ofSeconds(1));
            }
        }
        assertThat(heard()).containsExactly("warning a 5", "exhausted a 10", "warning a 5", "exhausted a 10");
    }

    @Test
    void aShadowPolicyAlertsAndRefusesNobody() throws InterruptedException {
        try (Limiter limiter = local(api(Limit.parse("2/min")).mode(Policy.Mode.SHADOW))
                .webhook(server.hook(Format.SLACK))
                .build()) {
            assertThat(granted(limiter, "a", 9)).isEqualTo(9);
            assertThat(server.next().at("text"))
                    .asString()
                    .contains("\"a\" would have been refused by the shadow limit api: 2 of 2 requests used");
        }
        assertThat(heard()).containsExactly("shadow-refusal a 2");
    }

    @Test
    void settlingPastTheMarkWarns() throws InterruptedException {
        try (Limiter limiter = local(api(Limit.parse("10 usd/month").withWarnAt(80)))
                .webhook(server.hook(Format.JSON))
                .build()) {
            limiter.tryAcquire("api", "a", Cost.of("usd", 1)).settle(Cost.of("usd", new BigDecimal("8.000001")));
            assertThat(posted(1)).containsExactly("warning a 8.000001");
        }
    }

    @Test
    void aPlanThatACallerNamesStaysText() throws InterruptedException {
        try (Limiter limiter =
                local(api(DAILY)).webhook(server.hook(Format.SLACK)).build()) {
            limiter.tryAcquire(Call.to("api", "a").withPlan("<!channel>").withCost(Cost.of("requests", 9)));
            assertThat(server.next().body()).contains("9 of 10 requests").doesNotContain("<", "!");
        }
    }

    @Test
    void aStuckHookAndAStuckOrThrowingListenerTouchNoDecision() throws InterruptedException {
        Semaphore stuck = new Semaphore(0);
        server.thenHold();
        try (LogCapture log = new LogCapture();
                Limiter limiter = Limiter.builder()
                        .policy(api(DAILY).build())
                        .timeSource(time)
                        .webhook(server.hook(Format.JSON))
                        .listener(new LimiterListener() {
                            @Override
                            public void onAlert(Alert alert) {
                                stuck.acquireUninterruptibly();
                                throw new IllegalStateException("broken");
                            }
                        })
                        .listener(listener)
                        .build()) {
            assertThat(granted(limiter, "a", 20)).isEqualTo(10);
            server.next();
            assertThat(granted(limiter, "b", 20)).isEqualTo(10);
            assertThat(heard).isEmpty();
            assertThat(server.posts).isEmpty();

            stuck.release(4);
            server.release();
            assertThat(posted(3)).containsExactly("exhausted a 10", "warning b 8", "exhausted b 10");
            await().until(() -> heard.size() == 4);
            assertThat(log.lines()).filteredOn(line -> line.contains("broken")).hasSize(1);
        }
    }

    @Test
    void aReloadChangesTheWebhook(@TempDir Path folder) throws IOException, InterruptedException {
        String rules = """
                alerts: { webhook: "%s", format: %s }
                policies:
                  api: { key: principal, limit: { allow: %d/day, warn-at: 80%% } }
                """;
        Path file = Files.writeString(folder.resolve("headgate.yaml"), rules.formatted(server.url(), "json", 10));
        try (HookServer other = new HookServer();
                Limiter limiter =
                        Limiter.builder().config(file).timeSource(time).build()) {
            granted(limiter, "a", 8);
            assertThat(posted(1)).containsExactly("warning a 8");

            Files.writeString(file, rules.formatted(other.url(), "feishu", 5));
            await().until(() -> limiter.usage("api", "b").get(0).quota() == 5);
            granted(limiter, "b", 4);
            assertThat(other.next().at("content", "text")).asString().contains("\"b\" is near the limit api: 4 of 5");
            assertThat(server.posts).isEmpty();
        }
    }
}
