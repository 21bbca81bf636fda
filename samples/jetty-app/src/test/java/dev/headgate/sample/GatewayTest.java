package dev.headgate.sample;

import static dev.headgate.sample.RunningJar.json;
import static dev.headgate.sample.RunningJar.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.sample.ScriptedUpstream.Received;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What a customer is charged, for each way in which an upstream can answer or fail. */
class GatewayTest {
    private static final String RULES = """
            policies:
              upstream:
                limit: 32 concurrent
                retry: { attempts: 3, backoff: 1ms, max-backoff: 1s }
              chat:
                match: POST /v1/chat/completions
                key: principal
                cost: { tokens: attribute:estimate, usd: attribute:estimate }
                limits:
                  calls: { allow: 1000/24h, algorithm: sliding-log }
                  tokens: { allow: 1_000_000 tokens/24h, algorithm: sliding-log }
                  budget: { allow: 100 usd/24h, algorithm: sliding-log }
                  streams: 5 concurrent
                customers:
                  hobbyist: { limits: { budget: { allow: 0.16 usd/24h, algorithm: sliding-log } } }
                  corporation:
                    limits:
                      tokens: { allow: 700 tokens/24h, algorithm: sliding-log }
                      budget: { allow: 0.05 usd/24h, algorithm: sliding-log }
            """;
    private static final String MODELS = """
            small: { quality: 2, input: 0.1, output: 10 }
            large: { quality: 4, input: 1, output: 100 }
            dearer-and-worse: { quality: 3, input: 2, output: 200 }
            paused: { quality: 1, input: 1, output: 50 }
            strict: { quality: 0, input: 1, output: 50 }
            tiered:
              { quality: 0, input: 10, output: 100, tiers: { priority: { input: 20, output: 200 }, flex: { input: 5, output: 50 } } }
            """;
    private static final String KEY = "demo-pro";
    private static final String ADMIN_TOKEN = "a-token-from-the-environment";

    /** The gateway's estimate for the messages of {@link #chat}. */
    private static final int ESTIMATE = 11;

    private static ScriptedUpstream upstream;
    private static RunningJar app;
    private List<BigDecimal> before;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        upstream = new ScriptedUpstream();
        app = new RunningJar(
                Map.of("UPSTREAM_API_KEY", "the-gateways-own-key", "HEADGATE_ADMIN_TOKEN", ADMIN_TOKEN),
                "--port=0",
                "--upstream=" + upstream.url(),
                "--config=" + Files.writeString(folder.resolve("rules.yaml"), RULES),
                "--models=" + Files.writeString(folder.resolve("models.yaml"), MODELS));
    }

    @AfterAll
    static void stop() throws IOException {
        app.close();
        upstream.close();
    }

    @BeforeEach
    void noteUsage() throws Exception {
        upstream.follow(call -> call.complete(7, 3));
        before = usage();
    }

    private static List<BigDecimal> usage() throws Exception {
        return List.of(app.used(KEY, "chat.calls"), app.used(KEY, "chat.tokens"), app.used(KEY, "chat.budget"));
    }

    /** The calls, tokens and dollars that this test has been charged. */
    private String charged() throws Exception {
        List<String> more = new ArrayList<>();
        for (BigDecimal used : usage()) {
            more.add(used.subtract(before.get(more.size())).stripTrailingZeros().toPlainString());
        }
        return String.join(", ", more);
    }

    private static String chat(String model, String fields) {
        return "{\"model\": \"" + model + "\", " + fields + "\"messages\": [{\"role\":\"user\",\"content\":\"Hi\"}]}";
    }

    private static HttpRequest.Builder plain(String model) throws IOException {
        return app.chat(KEY, chat(model, ""));
    }

    private static HttpRequest.Builder streamed() throws IOException {
        return app.chat(KEY, chat("large", "\"stream\": true, "));
    }

    private static void assertError(int status, String code, HttpResponse<String> response) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(json(response).at("/error/code").asString()).isEqualTo(code);
    }

    @Test
    void theUpstreamGetsTheBodyWithACapAndTheGatewaysKey() throws Exception {
        HttpResponse<String> response = send(app.chat(KEY, chat("small", "\"temperature\": 0.5, ")));

        assertThat(json(response).at("/choices/0/message/content").asString()).isEqualTo("Hi");
        Received call = upstream.received.get(0);
        assertThat(call.exchange().getRequestHeaders().get("Authorization"))
                .containsExactly("Bearer the-gateways-own-key");
        assertThat(call.body().path("temperature").asDouble()).isEqualTo(0.5);
        assertThat(call.body().path("max_completion_tokens").asInt()).isEqualTo(1024);
        assertThat(charged()).as("0.0000307 is rounded up").isEqualTo("1, 10, 0.000031");
    }

    @Test
    void theHighestCostIsReservedWhileAStreamLastsAndThenSettled() throws Exception {
        CompletableFuture<Void> seen = new CompletableFuture<Void>().orTimeout(1, TimeUnit.MINUTES);
        upstream.follow(call -> {
            call.say("one");
            seen.join();
            call.event("{\"choices\": [], \"usage\": {\"prompt_tokens\": 7, \"completion_tokens\": 30}}");
            call.event("[DONE]");
        });

        try (InputStream body = RunningJar.open(
                        app.chat(KEY, chat("large", "\"stream\": true, \"n\": 2, \"max_tokens\": 100, ")))
                .body()) {
            assertThat(charged()).isEqualTo("1, " + (ESTIMATE + 200) + ", 0.0200" + ESTIMATE);
            seen.complete(null);
            assertThat(body)
                    .asString(UTF_8)
                    .endsWith("data: [DONE]\n\n")
                    .as("the client did not ask for usage")
                    .doesNotContain("prompt_tokens");
        }
        assertThat(upstream.received
                        .get(0)
                        .body()
                        .at("/stream_options/include_usage")
                        .asBoolean())
                .isTrue();
        assertThat(charged()).isEqualTo("1, 37, 0.003007");
    }

    @ParameterizedTest
    @ValueSource(strings = {"drop", "end", "error", "garbage"})
    void aStreamThatBreaksIsChargedForWhatCame(String how) throws Exception {
        upstream.follow(call -> {
            call.say("one");
            call.say(" two");
            switch (how) {
                case "error" -> call.event("{\"error\": {\"message\": \"the-gateways-own-key is revoked\"}}");
                case "garbage" -> call.event("{\"choi");
                case "drop" -> {
                    // The JDK's client loses what it has not yet handed on when a connection fails.
                    LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
                    throw new IOException("dropped");
                }
                default -> {}
            }
        });

        assertThat(send(streamed()).body())
                .contains("one", " two", "upstream_failed")
                .doesNotContain("[DONE]", "own-key");
        assertThat(charged()).isEqualTo("1, " + (ESTIMATE + 2) + ", 0.0002" + ESTIMATE);
    }

    @Test
    void aClientThatHangsUpEndsTheUpstreamsCallAndPaysForWhatCame() throws Exception {
        CompletableFuture<Integer> wordsSent = new CompletableFuture<>();
        upstream.follow(call -> {
            int words = 0;
            try {
                for (; words < 1000; words++) {
                    call.say(" word");
                    LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
                }
            } finally {
                wordsSent.complete(words);
            }
        });

        try (InputStream body = RunningJar.open(streamed()).body()) {
            assertThat(body.read()).isEqualTo('d');
        }

        int words = wordsSent.get(1, TimeUnit.MINUTES);
        assertThat(words).isLessThan(1000);
        await().until(() -> app.used(KEY, "chat.streams").signum() == 0);
        assertThat(app.used(KEY, "chat.tokens").subtract(before.get(1)).intValue())
                .isBetween(ESTIMATE + 1, ESTIMATE + words);
    }

    @Test
    void anAnswerWithNoUsageIsCounted() throws Exception {
        upstream.follow(call -> call.reply(200, "{\"choices\": [{\"message\": {\"content\": \"one two three\"}}]}"));
        assertThat(send(plain("large")).statusCode()).isEqualTo(200);
        assertThat(charged()).isEqualTo("1, " + (ESTIMATE + 3) + ", 0.0003" + ESTIMATE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"reasoning", "reasoning_content", "refusal"})
    void aBrokenStreamIsChargedForTextThatIsNotContent(String field) throws Exception {
        upstream.follow(call -> call.event("{\"choices\": [{\"delta\": {\"" + field + "\": \"one two three\"}}]}"));
        assertThat(send(streamed()).body()).contains("one two three", "upstream_failed");
        assertThat(charged()).isEqualTo("1, " + (ESTIMATE + 3) + ", 0.0003" + ESTIMATE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tools", "functions", "response_format"})
    void aSchemaIsEstimatedAsPartOfThePrompt(String field) throws Exception {
        upstream.follow(call -> call.reply(200, "{\"choices\": []}"));
        String schema = "\"" + field + "\": {\"description\": \"" + " word".repeat(500) + "\"}, ";

        assertThat(send(app.chat(KEY, chat("small", schema))).statusCode()).isEqualTo(200);

        assertThat(app.used(KEY, "chat.tokens").subtract(before.get(1)).intValue())
                .isBetween(500, 530);
    }

    @Test
    void aFailedCallIsRefundedAndTheUpstreamsWordsStayPrivate() throws Exception {
        List<ScriptedUpstream.Script> failures = List.of(
                call -> call.reply(500, "{}"),
                call -> call.reply(401, "{\"error\": {\"message\": \"the-gateways-own-key is wrong\"}}"),
                call -> call.reply(200, "<html>"),
                call -> call.reply(200, ""),
                call -> {
                    throw new IOException("dropped");
                });
        for (ScriptedUpstream.Script failure : failures) {
            upstream.follow(failure);
            for (HttpRequest.Builder request : List.of(plain("auto"), streamed())) {
                HttpResponse<String> response = send(request);
                assertError(502, "upstream_failed", response);
                assertThat(response.body()).doesNotContain("own-key");
            }
        }
        assertThat(charged()).isEqualTo("0, 0, 0");
        assertThat(app.output()).doesNotContain("own-key");
    }

    @Test
    void aCallThatTheUpstreamRejectsCostsOnlyARequest() throws Exception {
        upstream.follow(call -> call.reply(400, "{\"error\": {\"message\": \"temperature is too high\"}}"));
        HttpResponse<String> response = send(plain("large"));
        assertError(400, "invalid_request", response);
        assertThat(response.body()).contains("temperature is too high");
        assertThat(charged()).isEqualTo("1, 0, 0");
    }

    @Test
    void autoFallsToACheaperModelAfterRepeated429sAndChargesItsPrice() throws Exception {
        upstream.follow(call -> {
            if (call.model().equals("large")) {
                call.reply(429, "{}");
            } else {
                call.complete(10, 100);
            }
        });

        HttpResponse<String> response = send(plain("auto"));

        assertThat(upstream.received).extracting(Received::model).containsExactly("large", "large", "large", "small");
        assertThat(response.headers().firstValue("X-Model")).hasValue("small");
        assertThat(charged()).isEqualTo("1, 110, 0.001001");
    }

    @Test
    void aNamedModelIsNeverSwappedAndItsPauseIsPassedOn() throws Exception {
        upstream.follow(call -> {
            call.exchange().getResponseHeaders().add("Retry-After", "60");
            call.reply(429, "{}");
        });

        for (int i = 0; i < 2; i++) {
            HttpResponse<String> response = send(plain("paused"));
            assertError(503, "model_overloaded", response);
            assertThat(response.headers().firstValueAsLong("Retry-After").orElseThrow())
                    .isBetween(2L, 60L);
        }
        assertThat(upstream.received).extracting(Received::model).containsExactly("paused");
        assertThat(charged()).isEqualTo("0, 0, 0");
    }

    @Test
    void autoTakesTheBestModelThatTheBudgetStillAllows() throws Exception {
        upstream.follow(call -> call.complete(0, 1000));

        // Of 0.16 dollars, a call to large spends 0.10 and one to small 0.01. Each reserves a little more, but for the
        // last, which is capped at what is left.
        List<String> models = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            HttpResponse<String> response = send(app.chat("demo-free", chat("auto", "")));
            models.add(response.headers().firstValue("X-Model").orElse("status " + response.statusCode()));
        }
        assertThat(models).containsExactly("large", "small", "small", "small", "small", "small", "small", "status 429");
        assertThat(caps(upstream.received.get(6))).isEqualTo("999, 999");
    }

    /** The max_tokens and max_completion_tokens that the upstream got, 0 for none. */
    private static String caps(Received call) {
        return call.body().path("max_tokens").asInt(0) + ", "
                + call.body().path("max_completion_tokens").asInt(0);
    }

    @Test
    void aCallWithNoCapGetsWhatIsLeftAndOneWithItsOwnIsRefused() throws Exception {
        String key = "demo-enterprise";
        upstream.follow(call -> call.complete(0, 0));

        assertThat(send(app.chat(key, chat("small", "\"n\": 2, "))).statusCode())
                .isEqualTo(200);
        assertThat(send(app.chat(key, chat("large", ""))).statusCode()).isEqualTo(200);
        assertThat(send(app.chat(key, chat("large", "\"max_tokens\": 500, "))).statusCode())
                .isEqualTo(429);

        assertThat(upstream.received)
                .extracting(GatewayTest::caps)
                .as("700 tokens, then 0.05 dollars, each less the prompt")
                .containsExactly("344, 344", "499, 499");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                            | 1024, 1024
            "max_completion_tokens": 50,  | 50, 50
            "max_tokens": 50,             | 50, 0
            "max_tokens": null,           | 1024, 1024
            """)
    void aServerThatReadsOnlyMaxTokensGetsTheCap(String fields, String caps) throws Exception {
        assertThat(send(app.chat(KEY, chat("small", fields))).statusCode()).isEqualTo(200);
        assertThat(upstream.received).extracting(GatewayTest::caps).containsExactly(caps);
    }

    @Test
    void aModelThatRejectsMaxTokensIsAskedWithoutFromThenOn() throws Exception {
        String rejection = "{\"error\": {\"message\": \"Give max_completion_tokens in place of max_tokens.\"}}";
        upstream.follow(call -> call.reply(400, rejection));
        assertError(400, "invalid_request", send(plain("strict")));
        assertThat(upstream.received).hasSize(2);

        upstream.follow(call -> {
            if (call.body().has("max_tokens")) {
                call.reply(400, rejection);
            } else {
                call.complete(7, 3);
            }
        });
        assertThat(send(plain("strict")).statusCode()).isEqualTo(200);
        assertThat(send(app.chat(KEY, chat("strict", "\"max_tokens\": 50, "))).statusCode())
                .isEqualTo(200);

        assertThat(upstream.received).extracting(GatewayTest::caps).containsExactly("1024, 1024", "0, 1024", "0, 50");
        assertThat(charged()).isEqualTo("3, 20, 0.000314");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 100})
    void reasoningIsChargedOnceWhetherOrNotItIsWithinTheCompletion(int completion) throws Exception {
        upstream.follow(call -> call.reply(200, """
                {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": %d, "total_tokens": 107,
                 "completion_tokens_details": {"reasoning_tokens": 90}}}""".formatted(completion)));
        assertThat(send(plain("large")).statusCode()).isEqualTo(200);
        assertThat(charged()).isEqualTo("1, 107, 0.010007");
    }

    @ParameterizedTest
    @CsvSource({
        "priority, priority, false, 0.0022",
        "priority, default, false, 0.0011",
        "auto, priority, true, 0.0022",
        "flex, flex, true, 0.00055",
        "priority, , false, 0.0022"
    })
    void theTierThatAnsweredSetsThePrice(String asked, String served, boolean stream, String price) throws Exception {
        String tier = served == null ? "null" : "\"" + served + "\"";
        String usage = "\"usage\": {\"prompt_tokens\": 10, \"completion_tokens\": 10}";
        upstream.follow(call -> {
            if (stream) {
                call.event("{\"choices\": [], \"service_tier\": " + tier + "}");
                call.event("{\"choices\": [], " + usage + "}");
                call.event("[DONE]");
            } else {
                call.reply(200, "{\"choices\": [], \"service_tier\": " + tier + ", " + usage + "}");
            }
        });
        String fields = "\"service_tier\": \"" + asked + "\", \"stream\": " + stream + ", ";
        assertThat(send(app.chat(KEY, chat("tiered", fields))).statusCode()).isEqualTo(200);
        assertThat(charged()).isEqualTo("1, 20, " + price);
    }

    @ParameterizedTest
    @CsvSource({"priority, 0.02022", "flex, 0.01011"})
    void theDearerOfTheTierAndTheStandardIsReserved(String tier, String price) throws Exception {
        CompletableFuture<Void> seen = new CompletableFuture<Void>().orTimeout(1, TimeUnit.MINUTES);
        upstream.follow(call -> {
            call.say("one");
            seen.join();
            call.event("[DONE]");
        });
        String fields = "\"stream\": true, \"max_tokens\": 100, \"service_tier\": \"" + tier + "\", ";

        try (InputStream body =
                RunningJar.open(app.chat(KEY, chat("auto", fields))).body()) {
            assertThat(charged()).isEqualTo("1, " + (ESTIMATE + 100) + ", " + price);
            seen.complete(null);
            assertThat(body).asString(UTF_8).endsWith("data: [DONE]\n\n");
        }
        assertThat(upstream.received).extracting(Received::model).containsExactly("tiered");
    }

    @Test
    void aTierWithNoPriceCannotBeAskedForAndIsLoggedIfItAnswers() throws Exception {
        assertError(400, "invalid_request", send(app.chat(KEY, chat("large", "\"service_tier\": \"priority\", "))));
        assertError(400, "invalid_request", send(app.chat(KEY, chat("tiered", "\"service_tier\": [], "))));
        JsonNode models = json(send(app.to("/v1/models").header("Authorization", "Bearer " + KEY)));
        assertThat(models.findPath("tiers").at("/priority/output").asInt()).isEqualTo(200);

        upstream.follow(call -> call.reply(200, "{\"choices\": [], \"service_tier\": \"scale\"}"));
        for (int i = 0; i < 2; i++) {
            assertThat(send(plain("large")).statusCode()).isEqualTo(200);
        }
        assertThat(app.output()).containsOnlyOnce("service_tier \"scale\"");
        assertThat(charged()).isEqualTo("2, " + 2 * ESTIMATE + ", 0.0000" + 2 * ESTIMATE);
    }

    @Test
    void badRequestsCostNothingAndGoNoFurther() throws Exception {
        for (String body : List.of(
                "",
                "[]",
                "{\"model\": ",
                "{\"model\": \"large\", \"messages\": []}",
                "{\"model\": \"large\", \"messages\": \"Hi\"}",
                chat("large", "\"deep\": " + "[".repeat(501) + "]".repeat(501) + ", "),
                chat("large", "\"stream\": \"yes\", "),
                chat("large", "\"n\": 17, "),
                chat("large", "\"max_tokens\": -1, "),
                chat("large", "\"max_tokens\": 1.5, "),
                chat("large", "\"max_completion_tokens\": 99999999999999999999, "))) {
            assertError(400, "invalid_request", send(app.chat(KEY, body)));
        }
        assertError(404, "model_not_found", send(plain("oracle")));
        assertError(401, "invalid_api_key", send(app.chat("DEMO-PRO", chat("large", ""))));
        assertError(401, "invalid_api_key", send(app.to("/v1/usage")));

        assertThat(upstream.received).isEmpty();
        assertThat(charged()).isEqualTo("0, 0, 0");
    }

    @Test
    void anAdminTokenFromTheEnvironmentWorksAndIsNotPrinted() throws Exception {
        assertThat(send(app.to("/admin/api/policies").header("Authorization", "Bearer " + ADMIN_TOKEN))
                        .statusCode())
                .isEqualTo(200);
        assertThat(app.output()).doesNotContain(ADMIN_TOKEN);
    }

    @Test
    void aBodyMayBe256KiB() throws Exception {
        String body = chat("small", "");
        String largest = body.replace("Hi", "a".repeat(256 * 1024 - body.length() + 2));
        assertThat(send(app.chat(KEY, largest)).statusCode()).isEqualTo(200);
        assertError(413, "request_too_large", send(app.chat(KEY, largest + " ")));
    }
}
