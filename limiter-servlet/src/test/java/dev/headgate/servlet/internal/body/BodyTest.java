package dev.headgate.servlet.internal.body;

import static dev.headgate.servlet.internal.body.Echo.FORM;
import static dev.headgate.servlet.internal.body.Echo.JSON;
import static dev.headgate.servlet.internal.body.Echo.chunked;
import static dev.headgate.servlet.internal.body.Echo.textOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(Container.EVERY)
class BodyTest {
    private static final String RULES = """
            http: { max-body: 32KiB }
            policies:
              chat: { match: /chat, key: "json:model", limit: 1/h }
              many: { match: /many, key: "json:model", limit: 100/h }
              login: { match: /login, key: "form:user", limit: 1/h }
              forms: { match: /forms, key: "form:user", limit: 100/h }
              trial: { match: /trial, key: "json:model | form:user", limit: 1/h, mode: shadow }
              members: { match: /paid, when: [principal, "json:model = big*"], limit: 1/h }
              tokens: { match: /tokens, limit: 100 tokens/h, cost: { tokens: "json:max" } }
            """;

    @RegisterExtension
    final Site site = new Site().on("/*", new Echo());

    private static String json(int padding) {
        return "{\"messages\":[{\"model\":\"decoy\",\"text\":\"" + "\u00e9".repeat(padding / 2)
                + "\"}],\"model\":\"large\"}";
    }

    @Test
    void theApplicationGetsTheWholeBodyHoweverItReads() throws Exception {
        site.start(RULES);
        for (String read : List.of("stream", "reader", "context", "listener", "listener-on-another-thread")) {
            for (String body : List.of("", json(0), json(30_000))) {
                assertThat(textOf(site.post("/many", JSON, body, "Read: " + read)))
                        .as(read)
                        .isEqualTo(body);
                assertThat(textOf(chunked(site, "/many", JSON, body, read)))
                        .as(read)
                        .isEqualTo(body);
            }
            assertThat(textOf(site.post("/forms", FORM, "user=a%26b&x", "Read: " + read)))
                    .isEqualTo("user=a%26b&x");
        }
    }

    @Test
    void theApplicationGetsTheParametersThatItWouldHaveHad() throws Exception {
        site.start(RULES);
        String type = FORM + "; charset=UTF-8";
        String body = "user=J%C3%BCrgen+K&tag=1&tag=2&empty=";
        String usual = textOf(site.post("/unlimited?q=0", type, body, "Read: parameters"));
        for (String method : List.of("POST", "PUT", "DELETE")) {
            assertThat(textOf(site.post(method + " /forms?q=0", type, body, "Read: parameters")))
                    .as(method)
                    .isEqualTo(usual);
        }
        assertThat(textOf(chunked(site, "/forms?tag=0", FORM, "user=%C3%BC&tag=1", "parameters")))
                .isEqualTo("tag=0[0, 1]2 user=\u00fc[\u00fc]1");
    }

    @Test
    void noSpellingOfAFormGetsAnotherCounter() throws Exception {
        site.start(RULES);
        assertThat(List.of(
                        site.post("/login", FORM, "user=%C3%BC"),
                        site.post("/login", FORM, "us%65r=\u00fc"),
                        site.post("/login", "Application/X-WWW-Form-Urlencoded;charset=ISO-8859-1", "user=%FC"),
                        site.post("/login?user=%C3%BC", FORM, "user=%c3%bc&&x"),
                        site.post("/login?user=%C3%BC", "text/plain", "user=other"),
                        site.post("PUT /login", FORM, "user=%C3%BC"),
                        site.send("/login?user=%C3%BC"),
                        site.post("/login", FORM, "user=bob")))
                .extracting(Reply::status)
                .containsExactly(200, 429, 429, 429, 429, 429, 429, 200);
    }

    @Test
    void noSpellingOfJsonGetsAnotherCounter() throws Exception {
        site.start(RULES);
        assertThat(List.of(
                        site.post("/chat", JSON, json(100)),
                        site.post("/chat", JSON, "\ufeff { \"mod\\u0065l\" : \"l\\u0061rge\" }\n"),
                        site.post("/chat", "text/plain; charset=ISO-8859-1", "{\"model\":\"large\"}"),
                        site.post("/chat", FORM, "{\"model\":\"large\",\"model\":\"large\"}"),
                        chunked(site, "/chat", JSON, json(20_000), "stream"),
                        site.post("/chat", JSON, "{\"model\":\"small\"}")))
                .extracting(Reply::status)
                .containsExactly(200, 429, 429, 429, 429, 200);
    }

    private static void assertRefused(Reply reply, int status, String cause) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(status);
        assertThat((String) reply.json().get("detail")).contains(cause);
    }

    @Test
    void aBodyThatCouldBeReadInTwoWaysIsRefusedAndCostsNothing() throws Exception {
        site.start(RULES);
        String large = "{\"model\":\"large\"}";
        assertRefused(site.post("/chat", JSON, large + " x"), 400, "not valid JSON");
        assertRefused(chunked(site, "/chat", JSON, large + large, "stream"), 400, "not valid JSON");
        assertRefused(site.post("/chat", JSON, large.getBytes(UTF_16LE)), 400, "not valid JSON");
        assertRefused(site.post("/chat", JSON, "{\"model\":\"\u00fc\"}".getBytes(ISO_8859_1)), 400, "UTF-8");
        assertRefused(site.post("/chat", JSON, "{\"model\":\"a\",\"model\":\"large\"}"), 400, "json:model twice");
        assertRefused(site.post("/chat", JSON, "[".repeat(257) + "]".repeat(257)), 400, "256 deep");
        assertRefused(site.post("/chat", JSON + ";charset=utf-8;charset=iso-8859-1", json(10)), 415, "UTF-8");
        assertRefused(site.post("/chat", JSON, large, "Content-Encoding: GZIP"), 415, "compressed");
        assertRefused(site.post("/chat", JSON, json(33_000)), 413, "32 KiB");
        assertRefused(chunked(site, "/chat", JSON, json(500_000), "stream"), 413, "32 KiB");
        assertRefused(site.post("/login", "multipart/form-data; boundary=b", "--b--"), 415, "multipart");
        assertRefused(site.post("/login", FORM, "user=ann&user=bob"), 400, "form:user twice");
        assertRefused(site.post("/login?user=bob", FORM, "user=ann"), 400, "form:user twice");
        assertRefused(site.post("/login", FORM, "user=ann&x=%zz"), 400, "not URL-encoded");
        assertRefused(site.post("/login", FORM, "user=ann%FF"), 400, "UTF-8");
        assertRefused(site.post("/login", FORM + ";charset=UTF-16", "user=ann"), 415, "charset");
        assertRefused(site.post("/login", FORM, "a&".repeat(10_001)), 413, "10000 fields");
        assertThat(site.post("/chat", JSON, large).status()).isEqualTo(200);
        assertThat(site.post("/login", FORM, "user=ann").status()).isEqualTo(200);
    }

    @Test
    void aShadowPolicyPassesOnWhatItCannotRead() throws Exception {
        site.start(RULES);
        for (String read : List.of("stream", "reader", "listener")) {
            for (String body : List.of("{broken", json(32_720), json(200_000))) {
                assertThat(textOf(site.post("/trial", JSON + ";charset=UTF-8", body, "Read: " + read)))
                        .isEqualTo(body);
                assertThat(textOf(chunked(site, "/trial", JSON, body, read))).isEqualTo(body);
            }
        }
        assertThat(textOf(site.post("/trial", FORM, "a=1", "Read: parameters"))).isEqualTo("a=1[1]1");
        assertThat(textOf(site.post("/trial", FORM, "a=%E9", "Read: parameters")))
                .isEqualTo("a=\u00e9[\u00e9]1");
        assertThat(textOf(chunked(site, "/trial", FORM, "a=" + "x".repeat(40_000) + "&b=1", "parameters")))
                .endsWith("x]1 b=1[1]1");
    }

    @Test
    void aBodyIsReadOnlyWhereTheOtherConditionsHold() throws Exception {
        site.start(RULES);
        String notJson = "x".repeat(50_000);
        assertThat(textOf(chunked(site, "/paid", JSON, notJson, "stream"))).isEqualTo(notJson);
        assertThat(Stream.of("big-1", "small", "BIG-2")
                        .map(model -> site.post("/paid", JSON, "{\"model\":\"" + model + "\"}", "Test-User: ann")
                                .status()))
                .containsExactly(200, 200, 429);
    }

    @Test
    void aCostIsReadFromTheBody() throws Exception {
        site.start(RULES);
        assertThat(Stream.of("6e1", "41", "40.0", "-1")
                        .map(max -> site.post("/tokens", JSON, "{\"max\":" + max + "}")
                                .status()))
                .containsExactly(200, 429, 200, 400);
    }

    @Test
    void aFormThatAnEarlierFilterHasParsedIsStillRead() throws Exception {
        site.filter((request, response, chain) -> {
                    request.getParameter("csrf");
                    chain.doFilter(request, response);
                })
                .start(RULES);
        assertThat(textOf(site.post("/login", FORM, "user=ann", "Read: parameters")))
                .isEqualTo("user=ann[ann]1");
        assertThat(chunked(site, "/login", FORM, "user=ann", "stream").status()).isEqualTo(429);
        assertRefused(site.post("/chat", FORM, "{\"model\":\"large\"}"), 400, "as a form");
    }

    @Test
    void jsonThatAnEarlierFilterHasUsedUpFailsClosed() throws Exception {
        site.filter((request, response, chain) -> {
                    if (request.getDispatcherType() == DispatcherType.REQUEST) {
                        if (((HttpServletRequest) request).getHeader("Read") == null) {
                            request.getReader().readLine();
                        } else {
                            request.getInputStream().readAllBytes();
                        }
                    }
                    chain.doFilter(request, response);
                })
                .start(RULES);
        assertThat(site.post("/chat", JSON, json(0)).status()).isEqualTo(500);
        assertThat(chunked(site, "/chat", JSON, json(0), "stream").status()).isEqualTo(500);
    }

    @Test
    void twoFiltersAndAForwardShareOneReading() throws Exception {
        Limiter limiter = site.limiter("""
                policies:
                  first: { match: /in, key: "form:user", limit: 9/h, count-only: 200 }
                  second: { match: /in, key: "principal | form:user", limit: 9/h }
                  third: { match: /on, key: "form:user", limit: 1/h }
                """);
        site.on(
                        "/in",
                        (request, response) ->
                                request.getRequestDispatcher("/on").forward(request, response))
                .filter(new RateLimitFilter(limiter), Map.of("before-authentication", "true"))
                .filter(new RateLimitFilter(limiter))
                .start();
        assertThat(textOf(site.post("/in", FORM, "user=ann", "Read: parameters")))
                .isEqualTo("user=ann[ann]1");
        assertThat(textOf(site.post("/in", FORM, "user=bob"))).isEqualTo("user=bob");
        assertThat(site.post("/in", FORM, "user=ann").status()).isEqualTo(429);
    }

    @Test
    void aGoodLoginResetsAndABadOneLocksOut() throws Exception {
        site.on(
                        "/login",
                        (request, response) ->
                                response.setStatus("right".equals(request.getParameter("password")) ? 204 : 401))
                .start("""
                        policies:
                          account: { match: /login, key: "lower(form:user)", limit: 2/h, count-only: 401, reset-on: 2xx, lockout: 5h }
                        """);
        assertThat(Stream.of("wrong", "right", "wrong", "wrong")
                        .map(password -> site.post("/login", FORM, "user=Ann&password=" + password)
                                .status()))
                .containsExactly(401, 204, 401, 401);
        assertRefused(site.post("/login", FORM, "user=+ann&password=right"), 429, "locked out");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "POST /login/",
                "POST //login",
                "POST /login;a",
                "POST /x/../login",
                "GET /login",
                "OPTIONS /login",
                "PUT /login"
            })
    void aSuccessThatNeedNotHaveCheckedThePasswordResetsNothing(String request) throws Exception {
        site.on("/*", (asked, response) -> response.setStatus(asked.getParameter("password") == null ? 200 : 401))
                .start(
                        "policies: { account: { match: /login, key: 'form:user', limit: 2/h, count-only: 401, reset-on: 2xx } }");
        site.post("/login", FORM, "user=ann&password=1");
        assertThat(site.status(request + "?user=ann")).isEqualTo(200);
        assertThat(site.post("/login", FORM, "user=ann&password=2").remaining()).isZero();
    }
}
