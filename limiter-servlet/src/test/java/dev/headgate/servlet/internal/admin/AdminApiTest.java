package dev.headgate.servlet.internal.admin;

import static dev.headgate.servlet.internal.admin.Operator.rows;
import static dev.headgate.servlet.internal.admin.Operator.usage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.RateLimited;
import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdminApiTest {
    private static final String RULES = """
            policies:
              chat:
                match: /chat
                key: header:x-api-key
                limits: { calls: 2/month, budget: 10 usd/month }
                plan: attribute:plan
                plans: { pro: { calls: 3/week } }
                customers: { sk-of-a-customer: pro }
              pair: { match: /pair, key: principal + header:x-team, limit: 1/month }
              all: { match: /all, key: global, limit: 1/month }
              trial: { match: /trial, limit: 1/month, mode: shadow }
            """;

    @RegisterExtension
    final Site site = new Site();

    private final Operator operator = Operator.withToken(site);

    @TempDir
    Path folder;

    static class Annotated extends HttpServlet {
        @Override
        @RateLimited(limit = 1, window = "month")
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {}
    }

    /** The manual's example. */
    static void mount(ServletContext context, Limiter limiter, String token) {
        ServletRegistration.Dynamic admin = context.addServlet("admin", new AdminServlet(limiter, token));
        admin.addMapping("/admin/*");
        admin.setLoadOnStartup(1);
    }

    private void serve(Limiter limiter) throws Exception {
        site.filter(new RateLimitFilter(limiter))
                .servlet("/admin/*", new AdminServlet(limiter, Operator.TOKEN))
                .servlet("/annotated", new Annotated())
                .start();
        operator.get("store");
    }

    private Map<String, Object> mostRefused() {
        return rows(operator.get("traffic"), "most-refused").get(0);
    }

    @Test
    void policiesAreListedWithoutTheirCustomersKeys() throws Exception {
        Limiter limiter = site.limiter(RULES);
        site.use(Container.underTest().start("", (classes, context) -> mount(context, limiter, Operator.TOKEN)));

        Reply reply = operator.get("policies");

        assertThat(rows(reply, "policies")).extracting("name").containsExactly("chat", "pair", "all", "trial");
        assertThat(reply.json()).containsEntry("reload-error", null);
        assertThat(reply.body())
                .contains("\"pro\":{\"calls\":\"3 requests per week\"}")
                .doesNotContain("sk-of");
        assertThat(reply.header("Cache-Control")).isEqualTo("no-store");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100})
    void aCallerWithASecretKeyIsUnblockedOnTheirOwnPlanAndTheKeyIsNeverShown(int length) throws Exception {
        String secret = "sk-hush-".repeat(length);
        String[] headers = {"X-Api-Key: " + secret, "Test-Plan: pro"};
        serve(site.limiter(RULES));
        try (LogCapture log = new LogCapture()) {
            assertThat(site.statuses(5, "/chat", headers)).containsExactly(200, 200, 200, 429, 429);

            Map<String, Object> row = mostRefused();
            assertThat(row).containsEntry("limit", "chat.calls").containsEntry("refused", 2L);
            assertThat(row.get("caller").toString()).matches("#[0-9a-f]{12}");
            for (Object key : List.of(secret, row.get("caller"))) {
                Reply found = operator.post("usage", "policy", "chat", "key", key);
                assertThat(usage(found)).containsExactly("chat.calls 3/3", "chat.budget 0/10");
                assertThat(found.json()).containsEntry("caller", row.get("caller"));
                assertThat(found.body()).doesNotContain("hush");
            }

            operator.post("grant", "id", row.get("id"), "unit", "requests", "amount", 1);
            assertThat(site.statuses(2, "/chat", headers)).containsExactly(200, 429);
            operator.post("reset", "id", row.get("id"));
            assertThat(site.statuses(4, "/chat", headers)).containsExactly(200, 200, 200, 429);

            assertThat(operator.get("traffic").body()).doesNotContain("hush");
            assertThat(log.lines())
                    .noneMatch(line -> line.contains("hush") || line.contains(Operator.TOKEN))
                    .anyMatch(line -> line.startsWith("INFO Admin grant of 1 requests under chat"))
                    .anyMatch(line -> line.startsWith("INFO Admin reset under chat")
                            && line.contains(row.get("caller").toString()));
        }
    }

    @ParameterizedTest
    @CsvSource({"/chat, ip", "/annotated, ip", "/all, global"})
    void aListedCallerIsResetWhateverItWasKnownBy(String path, String source) throws Exception {
        serve(site.limiter(RULES));
        assertThat(site.statuses(3, path)).endsWith(429);
        Map<String, Object> row = mostRefused();
        assertThat(row).containsEntry("source", source);

        operator.post("reset", "id", row.get("id"));

        assertThat(site.status(path)).isEqualTo(200);
    }

    @Test
    void aTypedKeyFindsItsCounterLongAfterItsLastCall() throws Exception {
        serve(site.limiter(RULES));
        site.send("/chat");
        site.send("/chat", "X-Api-Key: k", "Test-Plan: pro");
        site.send("/pair", "Test-User: ann", "X-Team: red");
        site.time.advance(Duration.ofHours(1));
        assertThat(rows(operator.get("traffic"), "heaviest")).isEmpty();

        assertThat(usage(operator.post("usage", "policy", "chat", "source", "ip", "key", "::ffff:127.0.0.1")))
                .startsWith("chat.calls 1/2");
        assertThat(usage(operator.post("usage", "policy", "chat", "key", "127.0.0.1")))
                .startsWith("chat.calls 0/2");
        assertThat(usage(operator.post("usage", "policy", "chat", "key", "k", "plan", "pro")))
                .startsWith("chat.calls 1/3");
        assertThat(usage(operator.post("usage", "policy", "pair", "key", "ann + red")))
                .containsExactly("pair 1/1");
    }

    @Test
    void aPlanThatTheOperatorChoseOutlastsTheCallersNextCall() throws Exception {
        serve(site.limiter(RULES));
        Object id = operator.post("usage", "policy", "chat", "key", "k", "plan", "pro")
                .json()
                .get("id");
        site.send("/chat", "X-Api-Key: k");
        operator.get("traffic");

        assertThat(usage(operator.post("usage", "id", id))).startsWith("chat.calls 0/3");
    }

    @Test
    void moneyIsGrantedAndShownInWholeUnitsAndAKeyStaysOnOneLineOfTheLog() throws Exception {
        serve(site.limiter("policies: { api: { key: principal, limit: 10 usd/month } }"));
        try (LogCapture log = new LogCapture()) {
            Reply reply = operator.post("grant", "policy", "api", "key", "é\n\"x", "unit", "USD", "amount", "2.50");

            assertThat(usage(reply)).containsExactly("api 0/12.5");
            assertThat(reply.json()).containsEntry("caller", "é\n\"x");
            assertThat(log.lines()).singleElement().asString().hasLineCount(1).contains("2.5 usd");
        }
    }

    @Test
    void trafficIsKeptForFiveMinutesAndAShadowRefusalIsMarked() throws Exception {
        serve(site.limiter(RULES));
        site.statuses(2, "/trial");
        site.time.advance(Duration.ofSeconds(4));
        site.send("/trial");

        Map<String, Object> trial = rows(operator.get("traffic"), "policies").get(0);
        assertThat((Object[]) trial.get("granted")).hasSize(150).endsWith(0L, 1L, 0L, 0L);
        assertThat((Object[]) trial.get("shadow-refused")).endsWith(0L, 1L, 0L, 1L);
        assertThat(mostRefused()).containsEntry("limit", "trial (shadow)");

        site.time.advance(Duration.ofMinutes(5));
        trial = rows(operator.get("traffic"), "policies").get(0);
        assertThat((Object[]) trial.get("shadow-refused")).containsOnly(0L);
    }

    @Test
    @Tag(Container.EVERY)
    void aMistakeIsExplained() throws Exception {
        serve(site.limiter(RULES));
        Object id = operator.post("usage", "policy", "chat", "key", "k").json().get("id");

        rejected(operator.post("usage", "policy", "caht", "key", "k"), 400, "did you mean");
        rejected(operator.post("reset", "policy", "chat"), 400, "\"key\" is missing");
        rejected(operator.post("usage", "policy", "chat", "key", "k", "plan", "por"), 400, "no plan");
        rejected(operator.post("usage", "policy", "chat", "key", "k", "source", "x"), 400, "header:x-api-key, ip");
        rejected(operator.post("reset", "id", "0"), 404, "Look up the key");
        rejected(operator.post("reset", "policy", "chat", "key", "#000000000000"), 404, "digest");
        rejected(operator.post("grant", "id", id, "unit", "tokens", "amount", 5), 400, "none of this caller's limits");
        rejected(operator.post("grant", "id", id, "unit", "usd", "amount", 0), 400, "none of this caller's limits");
        rejected(operator.post("grant", "id", id, "unit", "usd", "amount", "-1"), 400, "plain number");
        rejected(operator.post("grant", "id", id, "unit", "usd", "amount", "1e999999"), 400, "plain number");
        rejected(operator.post("usage?key=k", "policy", "chat"), 400, "not in the URL");
        rejected(operator.postBody("usage", "application/json", "{}"), 415, "form-urlencoded");
        rejected(operator.post("policies"), 405, "GET");
        rejected(operator.get("nothing"), 404, "nothing");
        assertThat(operator.postBody("usage", "application/x-www-form-urlencoded", "policy=chat&key=%zz")
                        .status())
                .isEqualTo(400);
    }

    @Test
    void aLargeFormIsRefusedUnread() throws Exception {
        serve(site.limiter(RULES));
        String[] headers = {
            operator.headers().get(0), "Content-Type: application/x-www-form-urlencoded", "Content-Length: 16385"
        };

        try (Socket socket = site.open("POST /admin/api/usage", headers)) {
            socket.shutdownOutput();
            rejected(Reply.read(socket), 413, "at most 16384");
        }
    }

    private static void rejected(Reply reply, int status, String detail) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(status);
        assertThat(reply.json().get("detail").toString()).contains(detail);
    }

    @Test
    void aCallerListedBeforeAReloadIsShownUnderTheNewRules() throws Exception {
        Path file = Files.writeString(folder.resolve("headgate.yaml"), RULES);
        serve(site.closeLater(
                Limiter.builder().config(file).timeSource(site.time).build()));
        site.statuses(4, "/chat", "X-Api-Key: k", "Test-Plan: pro");
        Object id = mostRefused().get("id");

        Files.writeString(file, RULES.replace("3/week", "3/weak"));
        await().until(() -> operator.get("policies").body().contains("headgate.yaml:7"));
        Files.writeString(file, RULES.replace("3/week", "9/week").replace("key: header", "key: principal | header"));
        await().until(() -> operator.get("policies").json().get("reload-error") == null);

        assertThat(usage(operator.post("usage", "id", id))).startsWith("chat.calls 3/9");
    }

    @Test
    void aResetReachesOtherNodesAndIsNotClaimedInAnOutage() throws Exception {
        RedisServer redis = site.closeLater(RedisServer.start());
        String rules = "redis: { url: '" + redis.url() + "', timeout: 3s }\n" + RULES;
        Limiter otherNode = site.limiter(rules);
        serve(site.limiter(rules));
        otherNode.tryAcquire("chat", "k").close();

        Reply before = operator.post("usage", "policy", "chat", "key", "k");
        assertThat(usage(before)).startsWith("chat.calls 1/2");
        assertThat(before.json()).containsEntry("scope", "shared");
        Object id = before.json().get("id");
        operator.post("reset", "id", id);
        assertThat(otherNode.usage("chat", "k").get(0).used()).isZero();
        assertThat(operator.get("store").json())
                .containsEntry("redis", "up")
                .containsEntry("lost", 0L)
                .containsEntry("losses", new Object[0]);

        redis.kill();
        assertThat(operator.post("usage", "id", id).json()).containsEntry("scope", "estimate");
        try (LogCapture log = new LogCapture()) {
            rejected(operator.post("reset", "id", id), 503, "did not confirm");
            assertThat(log.lines()).anyMatch(line -> line.startsWith("WARN Admin reset"));
        }
        operator.post("usage", "id", id);
        assertThat(operator.get("store").json()).containsEntry("redis", "down");
    }

    @Test
    void whatPeopleTypeIsTakenAsTheyMeantItOrRefusedWithTheReason() throws Exception {
        serve(site.limiter(RULES));
        site.send("/chat", "X-Api-Key: k");

        rejected(
                operator.post("grant", "policy", "chat", "key", "k", "amount", 5, "units", "usd"), 400, "did you mean");
        rejected(operator.post("reset", "policy", "chat", "key", "k", "amount", 5), 400, "Unknown field");
        rejected(operator.post("usage", "policy", "chat", "key", "k", "key", "other"), 400, "twice");
        rejected(
                operator.post("grant", "policy", "chat", "key", "k", "amount", "1.000", "unit", "usd"),
                400,
                "write 1000 or 1");
        assertThat(operator.post("usage", "sk-live-12345678", "").body())
                .contains("Unknown field")
                .doesNotContain("sk-live");
        assertThat(usage(operator.post(
                        "grant", "policy", " chat", "key", "\u00a0k \n", "amount", "1 ", "unit", "requests")))
                .startsWith("chat.calls 0/2");
        assertThat(site.remaining("/chat", "X-Api-Key: k")).isEqualTo(1);
    }

    @Test
    void theTokenCanComeInAHeaderOfOurOwnBesideTheApplicationsBearerToken() throws Exception {
        serve(site.limiter(RULES));

        assertThat(site.status(
                        "/admin/api/store",
                        "X-Headgate-Token: " + Operator.TOKEN,
                        "Authorization: Bearer a.jwt.of-the-application"))
                .isEqualTo(200);
        assertThat(site.status("/admin/api/store", "X-Headgate-Token: wrong")).isEqualTo(401);
    }
}
