package dev.headgate.internal.gate;

import static dev.headgate.internal.gate.Upstream.reply;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Cost;
import dev.headgate.Gate;
import dev.headgate.GateBusyException;
import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.Policy;
import dev.headgate.Retry;
import dev.headgate.Retry.Repeat;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which answers are followed by another attempt or a pause, and what stays charged. */
class RepeatTest {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private static final Retry TWICE = Retry.defaults().withAttempts(2).withMaxBackoff(ofMillis(1));

    private final Upstream upstream;
    private final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    private final Limiter limiter = Limiter.builder()
            .timeSource(time)
            .policy(Policy.named("llm")
                    .limit("1000 tokens/day")
                    .retry(TWICE.withRepeat(Repeat.IDEMPOTENT))
                    .build())
            .build();
    private final Gate gate = limiter.gate("llm", "large").withCost(Cost.of("tokens", 100));

    RepeatTest() throws IOException {
        upstream = new Upstream();
    }

    @AfterEach
    void close() {
        limiter.close();
        upstream.close();
    }

    private long charged() {
        return limiter.usage("llm", "large").get(0).used();
    }

    private <T> T end(CompletableFuture<T> call) {
        Awaitility.await().atMost(ofSeconds(30)).pollInterval(ofMillis(5)).until(() -> {
            time.advance(ofMillis(1));
            return call.isDone();
        });
        return call.join();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # repeat   | method | request header      | status | x-should-retry | attempts | charged
            ANY        | POST   |                     | 503    |       | 2 |   0
            IDEMPOTENT | POST   |                     | 503    |       | 1 | 100
            IDEMPOTENT | PATCH  |                     | 503    |       | 1 | 100
            IDEMPOTENT | GET    |                     | 503    |       | 2 | 200
            IDEMPOTENT | PUT    |                     | 503    |       | 2 | 200
            IDEMPOTENT | DELETE |                     | 503    |       | 2 | 200
            IDEMPOTENT | POST   | Idempotency-Key:k   | 503    |       | 2 | 200
            IDEMPOTENT | POST   | x-idempotency-key:k | 503    |       | 2 | 200
            IDEMPOTENT | POST   | Idempotency-Key:    | 503    |       | 1 | 100
            IDEMPOTENT | POST   |                     | 429    |       | 2 |   0
            IDEMPOTENT | POST   |                     | 529    |       | 2 |   0
            IDEMPOTENT | GET    |                     | 502    |       | 1 | 100
            ANY        | POST   |                     | 429    | false | 1 |   0
            ANY        | POST   |                     | 503    | false | 1 |   0
            ANY        | POST   |                     | 500    | true  | 2 | 200
            ANY        | POST   |                     | 409    | true  | 2 | 200
            ANY        | POST   |                     | 200    | true  | 1 | 100
            ANY        | POST   |                     | 429    | maybe | 2 |   0
            IDEMPOTENT | POST   |                     | 500    | true  | 1 | 100
            IDEMPOTENT | GET    |                     | 500    | true  | 2 | 200
            IDEMPOTENT | GET    |                     | 503    | false | 1 | 100
            """)
    void aRequestIsRepeatedAndChargedByItsMethodAndItsAnswer(
            Repeat repeat, String method, String header, int status, String shouldRetry, int attempts, long charged) {
        upstream.answer = (exchange, number) -> {
            if (shouldRetry != null) {
                exchange.getResponseHeaders().add("X-Should-Retry", shouldRetry);
            }
            reply(exchange, status, "");
        };
        HttpRequest.Builder request =
                HttpRequest.newBuilder(upstream.request().uri()).method(method, BodyPublishers.noBody());
        if (header != null) {
            request.headers(header.split(":", -1));
        }

        Gate.Response<String> response = end(
                gate.withRetry(TWICE.withRepeat(repeat)).sendAsync(CLIENT, request.build(), BodyHandlers.ofString()));

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(upstream.requests).hasValue(attempts);
        assertThat(charged()).isEqualTo(charged);
    }

    private int attemptsAfterA503(Gate through) {
        return end(through.callAsync(attempt -> {
            attempt.answered(503, Map.of());
            return CompletableFuture.completedFuture(attempt.number());
        }));
    }

    @Test
    void aTaskIsRepeatedAfterA503OnlyIfItIsSaidToBeIdempotentOrARuleSaysSo() {
        assertThat(attemptsAfterA503(gate)).isOne();
        assertThat(attemptsAfterA503(gate.asIdempotent().withMaxWait(Duration.ZERO)))
                .isEqualTo(2);
        assertThat(attemptsAfterA503(gate.retryIf(failure -> true))).isEqualTo(2);
        assertThat(charged()).isEqualTo(500);
    }

    @Test
    void aTaskThatMadeNoConnectionIsAlwaysRepeated() {
        CompletableFuture<String> call = gate.callAsync(attempt -> attempt.number() == 1
                ? CompletableFuture.failedFuture(new ConnectException())
                : CompletableFuture.completedFuture("done"));
        assertThat(end(call)).isEqualTo("done");
        assertThat(charged()).isEqualTo(100);
    }

    private void assertPausedFor(Duration length) {
        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> gate.send(CLIENT, upstream.request(), BodyHandlers.ofString()))
                    .isInstanceOfSatisfying(GateBusyException.class, busy -> {
                        assertThat(busy.paused()).isTrue();
                        assertThat(busy.retryAfter()).contains(length);
                    });
        }
        assertThat(upstream.requests).hasValue(1);
        assertThat(charged()).isZero();
    }

    @Test
    void geminisRetryDelayPausesTheKey() {
        upstream.answer = (exchange, number) -> reply(exchange, 429, PauseBodiesTest.retryInfo("12.5s"));
        assertPausedFor(ofMillis(12_500));
    }

    @ParameterizedTest
    @CsvSource({"403, , 60", "429, , 60", "403, 7, 7"})
    void gitHubsSecondaryLimitPausesForAMinuteUnlessAHeaderGivesATime(int status, String retryAfter, int seconds) {
        upstream.answer = (exchange, number) -> {
            exchange.getResponseHeaders().add("X-RateLimit-Remaining", "4000");
            exchange.getResponseHeaders().add("X-RateLimit-Reset", "30");
            if (retryAfter != null) {
                exchange.getResponseHeaders().add("Retry-After", retryAfter);
            }
            reply(exchange, status, PauseBodiesTest.SECONDARY_LIMIT);
        };
        assertPausedFor(ofSeconds(seconds));
    }

    @Test
    void anyOther403IsReturnedAndPausesNothing() throws Exception {
        upstream.answer = (exchange, number) -> reply(exchange, 403, "{\"message\": \"Must have admin rights\"}");
        for (int i = 0; i < 2; i++) {
            assertThat(gate.send(CLIENT, upstream.request(), BodyHandlers.ofString())
                            .attempts())
                    .isOne();
        }
    }

    @Test
    void aTaskCanReportABodyForThePauseAndTheRule() {
        CompletableFuture<Integer> call = gate.withMaxWait(ofSeconds(9))
                .retryIf(failure -> failure.body().contains("PerMinute"))
                .callAsync(attempt -> {
                    attempt.answered(
                            attempt.number() == 1 ? 429 : 200,
                            Map.of("Server", List.of("x")),
                            PauseBodiesTest.retryInfo("3s"));
                    return CompletableFuture.completedFuture(attempt.number());
                });
        time.advance(ofSeconds(3));
        assertThat(call).isNotDone();
        time.advance(ofMillis(1));
        assertThat(call).isCompletedWithValue(2);
    }
}
