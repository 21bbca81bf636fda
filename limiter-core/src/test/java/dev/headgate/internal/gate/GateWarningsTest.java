package dev.headgate.internal.gate;

import static dev.headgate.internal.gate.Upstream.reply;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headgate.Call;
import dev.headgate.Gate;
import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.Retry;
import dev.headgate.testing.LogCapture;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GateWarningsTest {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    private final LogCapture log = new LogCapture();
    private final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    private final Limiter limiter = Limiter.builder()
            .timeSource(time)
            .policy(Policy.named("llm")
                    .limit("9 concurrent")
                    .retry(Retry.defaults().withRepeat(Retry.Repeat.IDEMPOTENT))
                    .build())
            .policy(Policy.named("tenant").limit("3/min").build())
            .build();
    private final Gate gate = limiter.gate("llm", "large");

    @AfterEach
    void close() {
        limiter.close();
        log.close();
    }

    private List<String> warnings() {
        return log.lines().stream().filter(line -> line.startsWith("WARN")).toList();
    }

    private void assertWarnedOnce(String... parts) {
        assertThat(warnings()).singleElement().asString().contains(parts).doesNotContain("large");
    }

    private static CompletableFuture<Integer> answer(Gate through, int status, Map<String, List<String>> headers) {
        return through.callAsync(attempt -> {
            attempt.answered(status, headers);
            return completedFuture(status);
        });
    }

    @Test
    void theRetryOfALaterPolicyDoesNotApply() throws Exception {
        limiter.gate(Call.to("llm", "large").and("tenant", "acme")).call(attempt -> 1);
        assertThat(warnings()).isEmpty();
        for (int i = 0; i < 2; i++) {
            limiter.gate(Call.to("tenant", "acme").and("llm", "large")).call(attempt -> 1);
        }
        assertWarnedOnce("policy llm", "gate tenant", "withRetry");
    }

    @Test
    void aPauseIsCapped() {
        assertThat(answer(gate, 429, Map.of("Retry-After", List.of("60")))).isCompletedExceptionally();
        assertThat(warnings()).isEmpty();
        for (String seconds : List.of("9".repeat(400), "3600")) {
            time.advance(ofMinutes(1));
            assertThat(answer(gate, 429, Map.of("Retry-After", List.of(seconds))))
                    .isCompletedExceptionally();
        }
        assertWarnedOnce("gate llm", "retry.max-pause");
    }

    @Test
    void aTaskIsNotKnownToBeIdempotent() {
        assertThat(answer(gate, 500, Map.of())).isCompletedWithValue(500);
        assertThat(warnings()).isEmpty();
        for (int i = 0; i < 2; i++) {
            assertThat(answer(gate, 503, Map.of())).isCompletedWithValue(503);
        }
        assertWarnedOnce("after a 503", "asIdempotent()");
    }

    @Test
    void aTaskThrowsWithoutSayingWhatWasAnswered() {
        Exception fromAnSdk = new IllegalStateException("429 for large");
        assertThat(gate.callAsync(attempt -> failedFuture(new IOException()))).isCompletedExceptionally();
        assertThat(gate.retryIf(failure -> false).callAsync(attempt -> failedFuture(fromAnSdk)))
                .isCompletedExceptionally();
        assertThat(warnings()).isEmpty();
        for (int i = 0; i < 2; i++) {
            assertThat(gate.callAsync(attempt -> failedFuture(fromAnSdk))).isCompletedExceptionally();
        }
        assertWarnedOnce("IllegalStateException", "attempt.answered");
    }

    @Test
    void aStreamIsLeftOpen() throws Exception {
        try (Permit closedInTime = gate.call(Gate.Attempt::keepOpen)) {
            time.advance(ofMinutes(9));
        }
        try (Permit forgotten = gate.call(Gate.Attempt::keepOpen)) {
            time.advance(ofMinutes(9));
            assertThat(warnings()).isEmpty();
            time.advance(ofMinutes(1));
        }
        assertWarnedOnce("still holds its slot", "Close each");
    }

    @Test
    void anErrorIsCutOff() throws Exception {
        try (Upstream upstream = new Upstream()) {
            upstream.answer = (exchange, number) -> reply(exchange, 400, "x".repeat(ErrorBody.MAX_BYTES + number - 1));
            gate.send(CLIENT, upstream.request(), BodyHandlers.discarding());
            assertThat(warnings()).isEmpty();
            gate.send(CLIENT, upstream.request(), BodyHandlers.discarding());
        }
        assertWarnedOnce("400 at 1 MiB", "gate.call");
    }

    /** Has an upload turned away twice, and gives the size of each body that the upstream got. */
    private List<Integer> uploadThrice(Supplier<InputStream> body) throws Exception {
        List<Integer> sizes = new CopyOnWriteArrayList<>();
        try (Upstream upstream = new Upstream()) {
            upstream.answer = (exchange, number) -> {
                sizes.add(exchange.getRequestBody().readAllBytes().length);
                reply(exchange, number < 3 ? 429 : 200, "");
            };
            HttpRequest upload = HttpRequest.newBuilder(upstream.request().uri())
                    .POST(BodyPublishers.ofInputStream(body))
                    .build();
            CompletableFuture<Gate.Response<Void>> call = gate.sendAsync(CLIENT, upload, BodyHandlers.discarding());
            await().atMost(ofSeconds(30)).pollInterval(ofMillis(5)).until(() -> {
                time.advance(ofSeconds(1));
                return call.isDone();
            });
            assertThat(call.join().attempts()).isEqualTo(3);
        }
        return sizes;
    }

    @Test
    void aStreamThatIsSpentIsSentAgain() throws Exception {
        InputStream once = new ByteArrayInputStream(new byte[9]);

        assertThat(uploadThrice(() -> once)).containsExactly(9, 0, 0);
        assertWarnedOnce("POST", "inside the supplier");
    }

    @Test
    void aStreamThatIsOpenedForEachAttemptIsNoCause() throws Exception {
        assertThat(uploadThrice(() -> new ByteArrayInputStream(new byte[90_000])))
                .containsExactly(90_000, 90_000, 90_000);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aGateWithNoQueueSaysHowToWait() throws Exception {
        Gate tenant = limiter.gate("tenant", "acme");
        for (int i = 0; i < 3; i++) {
            tenant.call(attempt -> 1);
        }
        assertThatThrownBy(() -> tenant.call(attempt -> 1)).hasMessageContaining("give the policy a queue");
        assertThatThrownBy(() -> tenant.withMaxWait(Duration.ZERO).call(attempt -> 1))
                .hasMessageNotContaining("queue");
    }
}
