package dev.headgate.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.testing.RedisServer;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SigtermTest {
    private static final String RULES = """
            redis: { url: '%s', timeout: 10s }
            policies:
              upstream: { limit: 32 concurrent }
              chat:
                match: POST /v1/chat/completions
                key: global
                cost: { tokens: attribute:estimate, usd: attribute:estimate }
                limits: { tokens: 1_000_000 tokens/month, budget: 100 usd/month }
            """;

    private static BufferedReader stream(RunningJar app, String model) throws Exception {
        String chat = """
                {"model": "%s", "stream": true, "max_tokens": 4000, "messages": [{"role": "user", "content": "Hi"}]}""";
        BufferedReader events = new BufferedReader(new InputStreamReader(
                RunningJar.open(app.chat("demo-pro", chat.formatted(model))).body(), UTF_8));
        assertThat(events.readLine()).contains("Hello");
        return events;
    }

    @Test
    void oneStreamFinishesAndOneThatIsCutOffPaysForWhatWasSent(@TempDir Path folder) throws Exception {
        CompletableFuture<Boolean> stopping = new CompletableFuture<>();
        CompletableFuture<Boolean> testOver = new CompletableFuture<>();
        try (RedisServer redis = RedisServer.start();
                ScriptedUpstream upstream = new ScriptedUpstream()) {
            upstream.follow(call -> {
                call.event("""
                        {"choices": [{"delta": {"content": "Hello"}}], "usage": {"prompt_tokens": 5, "completion_tokens": 2}}""");
                (call.model().equals("echo") ? stopping : testOver).join();
                call.event("{\"choices\": [], \"usage\": {\"prompt_tokens\": 5, \"completion_tokens\": 95}}");
                call.event("[DONE]");
            });
            Path rules = Files.writeString(folder.resolve("rules.yaml"), RULES.formatted(redis.url()));
            try (RunningJar app = new RunningJar(
                            "--port=0", "--upstream=" + upstream.url(), "--config=" + rules, "--shutdown-timeout=3");
                    BufferedReader finishing = stream(app, "echo");
                    BufferedReader stalled = stream(app, "echo-mini")) {
                CompletableFuture<Process> ended = app.terminate();
                await().until(() -> RunningJar.send(app.to("/healthz")).statusCode() == 503);
                stopping.complete(true);
                assertThat(finishing.lines()).contains("data: [DONE]");

                ended.get(15, TimeUnit.SECONDS);
                assertThat(app.output()).contains("Cutting off 1 request(s)").doesNotContain("neither settled");
            } finally {
                stopping.complete(true);
                testOver.complete(true);
            }
            try (Limiter next = Limiter.builder().config(rules).build()) {
                // 5 and 95 tokens at $3 and $15 a million, and 5 and 2 at $0.25 and $1.25, rounded up.
                assertThat(next.usage("chat", "anyone"))
                        .extracting(usage -> usage.used())
                        .containsExactly(107L, 1444L);
            }
        }
    }
}
