package dev.headgate;

import static dev.headgate.internal.gate.Upstream.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.gate.Upstream;
import dev.headgate.testing.Docs;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples on the page about calling an upstream, under its rules. */
class UpstreamExamplesTest {
    private final HttpClient client =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final Upstream upstream;
    private final HttpRequest request;
    private final Limiter limiter;

    UpstreamExamplesTest(@TempDir Path folder) throws IOException {
        String rules = Docs.blocks("docs/upstream.md", "yaml").get(0);
        // The tokens must not refill while a test looks at them.
        String unrefilled = rules.replace("tokens/min", "tokens/366d");
        limiter = Limiter.builder()
                .config(Files.writeString(folder.resolve("headgate.yaml"), unrefilled))
                .build();
        upstream = new Upstream();
        request = upstream.request();
    }

    @AfterEach
    void close() {
        limiter.close();
        upstream.close();
    }

    private long tokensCharged() {
        return limiter.usage("llm", "large").get(2).used();
    }

    private static long tokensUsed(String body) {
        return Long.parseLong(body);
    }

    @Test
    void settling() throws Exception {
        upstream.answer = (exchange, number) -> reply(exchange, 200, "412");
        String model = "large";

        Gate gate = limiter.gate("llm", model).withCost(Cost.of("tokens", 900));
        Gate.Response<String> response = gate.send(client, request, BodyHandlers.ofString());
        if (response.statusCode() == 200) {
            response.permit().settle(Cost.of("tokens", tokensUsed(response.body())));
        }

        assertThat(tokensCharged()).isEqualTo(412);
    }

    private Gate.Response<String> ask(HttpRequest large, HttpRequest small) throws Exception {
        try {
            return limiter.gate("llm", "large")
                    .withMaxWait(Duration.ofMillis(500))
                    .send(client, large, BodyHandlers.ofString());
        } catch (GateBusyException busy) {
            return limiter.gate("llm", "small").send(client, small, BodyHandlers.ofString());
        }
    }

    @Test
    void fallingBack() throws Exception {
        upstream.answer = (exchange, number) -> {
            exchange.getResponseHeaders().add("Retry-After", "60");
            reply(exchange, number == 1 ? 429 : 200, "answer " + number);
        };
        assertThat(ask(request, request).body()).isEqualTo("answer 2");
        assertThat(ask(request, request).body()).isEqualTo("answer 3");
    }

    @Test
    void overruling() throws Exception {
        upstream.answer =
                (exchange, number) -> reply(exchange, List.of(429, 502, 200).get(number - 1), "insufficient_quota");
        Gate gate = limiter.gate("llm", "large");

        Gate careful =
                gate.retryIf(failure -> failure.retryable() && !failure.body().contains("insufficient_quota"));
        Gate eager =
                gate.retryIf(failure -> failure.retryable() || failure.status().orElse(0) == 502);

        assertThat(careful.send(client, request, BodyHandlers.discarding()).statusCode())
                .isEqualTo(429);
        assertThat(eager.send(client, request, BodyHandlers.discarding()).statusCode())
                .isEqualTo(200);
    }

    @Test
    void streaming() throws Exception {
        upstream.answer = (exchange, number) -> reply(exchange, 200, "one\ntwo\n");
        Gate gate = limiter.gate("llm", "large");
        List<String> out = new ArrayList<>();

        Gate.Response<Stream<String>> response = gate.send(client, request, BodyHandlers.ofLines());
        try (Stream<String> lines = response.body()) {
            lines.forEach(out::add);
        }

        assertThat(out).containsExactly("one", "two");
    }

    private record Completion(String text, long tokens) {}

    private static final class ApiException extends Exception {
        int status() {
            return 429;
        }

        String body() {
            return "{}";
        }

        Map<String, List<String>> headers() {
            return Map.of("retry-after-ms", List.of("5"));
        }
    }

    private static final class Sdk {
        private int calls;

        Completion complete(String prompt) throws ApiException {
            if (calls++ == 0) {
                throw new ApiException();
            }
            return new Completion(prompt + " to you", 412);
        }
    }

    @Test
    void anotherClient() throws Exception {
        Gate gate = limiter.gate("llm", "large").withCost(Cost.of("tokens", 900));
        Sdk sdk = new Sdk();
        String prompt = "hello";

        Completion completion = gate.call(attempt -> {
            try {
                Completion answer = sdk.complete(prompt);
                attempt.permit().settle(Cost.of("tokens", answer.tokens()));
                return answer;
            } catch (ApiException e) {
                attempt.answered(e.status(), e.headers(), e.body());
                throw e;
            }
        });

        assertThat(completion.text()).isEqualTo("hello to you");
        assertThat(tokensCharged()).isEqualTo(412);
    }
}
