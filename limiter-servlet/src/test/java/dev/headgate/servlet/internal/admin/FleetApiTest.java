package dev.headgate.servlet.internal.admin;

import static dev.headgate.servlet.internal.admin.Operator.TOKEN;
import static dev.headgate.servlet.internal.admin.Operator.rows;
import static dev.headgate.servlet.internal.admin.Operator.usage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.internal.fleet.CallerName;
import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import dev.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The admin API of two nodes on a real Redis. */
@Tag("slow")
class FleetApiTest {
    private static final String RULES = """
            policies:
              api: { match: /api/**, key: principal, limits: { daily: 2/day }, plan: "attribute:plan", plans: { pro: { daily: 5/day } } }
              search: { match: /api/search, replaces: api, limit: 99/h }
              secret: { match: /secret, key: "header:x-api-key", limit: 1/h, lockout: 5h }
            """;
    private static final String ANN = "Test-User: ann";

    @RegisterExtension
    final Site first = new Site();

    @RegisterExtension
    final Site second = new Site();

    private final RedisServer redis = first.closeLater(RedisServer.start());
    private final Operator one = Operator.withToken(first);
    private final Operator other = Operator.withToken(second);

    private Limiter start(Site site, String redisSettings, String rules) throws Exception {
        Limiter limiter =
                site.limiter("redis: { url: '" + redis.url() + "', timeout: 2s" + redisSettings + " }\n" + rules);
        site.servlet("/admin/*", new AdminServlet(limiter, TOKEN))
                .filter(new RateLimitFilter(limiter))
                .start()
                .send("/admin/");
        return limiter;
    }

    private Limiter startBoth() throws Exception {
        start(second, ", nodes: 2", RULES);
        return start(first, ", nodes: 2", RULES);
    }

    private static void soon(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(20))
                .pollInterval(Duration.ofMillis(50))
                .untilAsserted(assertion);
    }

    @Test
    void aBlockHoldsWhereItsPolicyIsReplacedAndTellsTheCallerNoReason() throws Exception {
        startBoth();
        assertThat(rows(
                        one.post("block", "policy", "api", "key", "ann", "for", "1h", "reason", "card declined"),
                        "overrides"))
                .hasSize(1);
        for (String path : List.of("/api/a", "/api/search")) {
            Reply reply = first.send(path, ANN);
            assertThat(reply.status()).isEqualTo(429);
            assertThat(Long.parseLong(reply.header("Retry-After"))).isBetween(3_500L, 3_600L);
            assertThat(reply.body()).contains("blocked").doesNotContain("card");
        }
        assertThat(first.statuses(3, "/api/search", "Test-User: bob")).containsOnly(200);
        soon(() -> assertThat(rows(other.get("overrides"), "overrides"))
                .singleElement()
                .satisfies(row -> assertThat(row)
                        .containsEntry("kind", "block")
                        .containsEntry("caller", "ann")
                        .containsEntry("reason", "card declined")
                        .containsEntry("by", "the token's holder at 127.0.0.1")));
    }

    @Test
    void anOverrideShowsInTheUsageOfACallerLastSeenOnAnotherPlan() throws Exception {
        startBoth();
        first.send("/api/a", ANN, "Test-Plan: pro");
        assertThat(one.post("usage", "policy", "api", "key", "ann").json())
                .containsEntry("plan", "pro")
                .containsEntry("plan-is-last-seen", true)
                .containsEntry("unused", false);
        assertThat(usage(one.post(
                        "override",
                        "policy",
                        "api",
                        "key",
                        "ann",
                        "for",
                        "3d",
                        "reason",
                        "trial",
                        "limit.daily",
                        "500/day")))
                .containsExactly("api.daily 1/500");
        assertThat(usage(one.post("lift", "policy", "api", "key", "ann"))).containsExactly("api.daily 1/5");
        assertThat(one.post("usage", "policy", "api", "key", "nobody").json()).containsEntry("unused", true);
        for (List<String> wrong : List.of(
                List.of("limit.dayly", "5/day"),
                List.of("to-plan", "gold"),
                List.of("limit.daily", ""),
                List.of("limit.daily", "many"))) {
            assertThat(one.post(
                                    "override",
                                    "policy",
                                    "api",
                                    "key",
                                    "ann",
                                    "for",
                                    "1h",
                                    "reason",
                                    "r",
                                    wrong.get(0),
                                    wrong.get(1))
                            .status())
                    .isEqualTo(400);
        }
    }

    @Test
    void aSecretKeyThatOnlyAnotherNodeHasSeenIsBlockedAndLiftedByItsId() throws Exception {
        startBoth();
        assertThat(first.statuses(2, "/secret", "X-Api-Key: sk-live")).containsExactly(200, 429);
        soon(() -> assertThat(rows(other.get("overrides?kind=lockout"), "overrides"))
                .hasSize(1));
        Object id = rows(other.get("overrides"), "overrides").get(0).get("id");

        assertThat(other.post("block", "id", id, "for", "9h", "reason", "leaked")
                        .json())
                .containsEntry("scope", "unknown");
        assertThat(other.post("reset", "id", id).status()).isEqualTo(409);
        soon(() ->
                assertThat(first.send("/secret", "X-Api-Key: sk-live").body()).contains("blocked"));
        assertThat(rows(other.post("lift", "id", id), "overrides")).isEmpty();
        assertThat(rows(one.post("usage", "id", id), "limits").get(0)).containsEntry("locked-out-until", null);
    }

    @Test
    void theFleetAddsUpAndFlagsWhatDiffers() throws Exception {
        start(second, ", mask-callers: true", RULES.replace("99/h", "98/h"));
        start(first, ", nodes: 3", RULES);
        first.statuses(5, "/api/a", ANN);
        second.statuses(4, "/api/a", ANN);
        for (int i = 0; i < 12; i++) {
            second.statuses(3, "/api/a", "Test-User: user" + i);
        }
        soon(() -> assertThat(rows(one.get("fleet?rows=100"), "most-refused")).hasSize(13));

        Reply fleet = one.get("fleet");
        assertThat(fleet.json()).containsEntry("count-differs", true).containsEntry("more-refused", true);
        assertThat(rows(fleet, "nodes"))
                .extracting(node -> node.get("rules-differ"))
                .containsExactly(false, true);
        assertThat(rows(fleet, "most-refused").get(0))
                .containsEntry("caller", "ann")
                .containsEntry("refused", 7L);
        assertThat(fleet.body()).doesNotContain("user1");
        assertThat(Stream.of((Object[]) rows(fleet, "policies").get(0).get("refused"))
                        .mapToLong(calls -> (Long) calls)
                        .sum())
                .isEqualTo(19);
    }

    @Test
    void aGrantThatIsSentAgainToAnyNodeGrantsOnce() throws Exception {
        startBoth();
        Object[] grant = {"policy", "api", "key", "ann", "amount", 3, "unit", "requests", "request-id", "a"};
        assertThat(usage(one.post("grant", grant))).containsExactly("api.daily 0/5");
        Reply again = other.post("grant", grant);
        assertThat(again.json()).containsEntry("repeated", true);
        assertThat(usage(again)).containsExactly("api.daily 0/5");
        grant[grant.length - 1] = "b";
        assertThat(usage(other.post("grant", grant))).containsExactly("api.daily 0/8");
    }

    @Test
    void theListIsPagedAndLosesNoRowAsOthersCome() throws Exception {
        Limiter limiter = start(first, "", RULES);
        IntStream.range(0, 25).forEach(i -> limiter.block(Call.to("api", "user" + i), Duration.ofHours(1), ""));
        List<Object> seen = new ArrayList<>();
        for (Object next = ""; next != null; ) {
            Reply page = one.get("overrides?rows=10&after=" + next);
            rows(page, "overrides").forEach(row -> seen.add(row.get("caller")));
            limiter.block(Call.to("api", "later" + seen.size()), Duration.ofHours(1), "");
            next = page.json().get("next");
        }
        assertThat(seen).hasSize(25).doesNotHaveDuplicates().startsWith("user24");
        assertThat(Stream.of("rows=0", "rows=1001", "after=x", "kind=ban")
                        .map(query -> one.get("overrides?" + query).status()))
                .containsOnly(400);
    }

    @Test
    void aPolicyThatAReloadHasRemovedTakesNoGrantAndAnIdleNodeSeesRedisGo() throws Exception {
        Limiter limiter = start(first, "", RULES);
        first.send("/secret", "X-Api-Key: k");
        Object id = rows(one.get("traffic"), "heaviest").get(0).get("id");
        limiter.replaceRules("test", "policies: {}");
        assertThat(one.post("grant", "id", id, "amount", 1, "unit", "requests").body())
                .contains("has been removed");

        redis.kill();
        assertThat(one.get("store").json()).containsEntry("redis", "down");
        soon(() -> assertThat(one.get("fleet").json().get("unreachable")).isNotNull());
    }

    @Test
    void whatANodePublishesIsBoundedWhateverItsTraffic() {
        Random random = new Random(1);
        Map<String, Figures.PolicyFigures> policies = new HashMap<>();
        for (int i = 0; i < 201; i++) {
            policies.put(
                    "p" + i,
                    new Figures.PolicyFigures(
                            Stream.generate(() -> random.longs(TimeSeries.STEPS, 0, 60_000)
                                            .boxed()
                                            .toList())
                                    .limit(4)
                                    .toList(),
                            1,
                            2));
        }
        List<Figures.CallerRow> callers = IntStream.range(0, 512)
                .mapToObj(i -> new Figures.CallerRow(
                        new CallerName(
                                UUID.randomUUID().toString(),
                                "p",
                                "principal",
                                UUID.randomUUID().toString()),
                        9,
                        1,
                        "p"))
                .toList();
        Figures published =
                new Figures(policies, callers, callers, List.of()).cutTo(30, FleetFigures.MAX_CALLERS, name -> name);

        assertThat(FiguresText.write(published).length()).isLessThan(100_000);
        assertThat(FiguresText.read(FiguresText.write(published))).isEqualTo(published);
        assertThat(published.policies().values().stream()
                        .mapToLong(Figures.PolicyFigures::total)
                        .sum())
                .isEqualTo(policies.values().stream()
                        .mapToLong(Figures.PolicyFigures::total)
                        .sum());
    }
}
