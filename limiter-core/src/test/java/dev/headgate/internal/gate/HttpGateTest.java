package dev.headgate.internal.gate;

import static dev.headgate.internal.gate.Upstream.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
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
import dev.headgate.Usage;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HttpGateTest {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private static final Policy LLM = Policy.named("llm")
            .limit("inflight", "1 concurrent")
            .limit("tokens", "1000 tokens/366d")
            .queue(9, ofSeconds(30))
            .retry(Retry.defaults().withBackoff(ofMillis(1)))
            .build();

    enum Way {
        SYNC,
        ASYNC
    }

    private final Upstream upstream;
    private final CountDownLatch goOn = new CountDownLatch(1);
    private final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    private Limiter limiter = Limiter.builder().policy(LLM).build();
    private Gate gate = limiter.gate("llm", "large");

    HttpGateTest() throws IOException {
        upstream = new Upstream();
    }

    @AfterEach
    void close() {
        limiter.close();
        upstream.close();
    }

    private void useTheManualClock(Retry retry) {
        limiter.close();
        limiter = Limiter.builder().policy(LLM).timeSource(time).build();
        gate = limiter.gate("llm", "large").withRetry(retry);
    }

    private <T> Gate.Response<T> send(Way way, BodyHandler<T> handler) throws Exception {
        return send(way, upstream.request(), handler);
    }

    private <T> Gate.Response<T> send(Way way, HttpRequest request, BodyHandler<T> handler) throws Exception {
        try {
            return way == Way.SYNC
                    ? gate.send(CLIENT, request, handler)
                    : gate.sendAsync(CLIENT, request, handler).get();
        } catch (ExecutionException e) {
            throw (Exception) e.getCause();
        }
    }

    private long inFlight() {
        return limiter.usage("llm", "large").get(0).used();
    }

    private void streamTwoLines() {
        upstream.answer = (exchange, number) -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("one\n".getBytes(UTF_8));
            exchange.getResponseBody().flush();
            goOn.await();
            exchange.getResponseBody().write("two\n".getBytes(UTF_8));
        };
    }

    @ParameterizedTest
    @EnumSource
    void theHandlerSeesOnlyTheLastResponseWhosePermitCanBeSettled(Way way) throws Exception {
        upstream.answer = (exchange, number) -> reply(exchange, number < 3 ? 503 : 200, "answer " + number);
        List<Integer> seen = new CopyOnWriteArrayList<>();
        gate = gate.withCost(Cost.of("tokens", 900));
        Gate.Response<String> response = send(way, info -> {
            seen.add(info.statusCode());
            return BodySubscribers.ofString(UTF_8);
        });
        response.permit().settle(Cost.of("tokens", 412));
        assertThat(response.body()).isEqualTo("answer 3");
        assertThat(response.attempts()).isEqualTo(3);
        assertThat(seen).containsExactly(200);
        assertThat(limiter.usage("llm", "large")).extracting(Usage::used).containsExactly(0L, 412L);
    }

    @ParameterizedTest
    @EnumSource
    void aRuleReadsAnErrorsBodyAndTheCallerStillGetsIt(Way way) throws Exception {
        upstream.answer = (exchange, number) -> reply(exchange, 429, number == 1 ? "slow down" : "no credit\nleft");
        gate = gate.retryIf(failure -> !failure.body().contains("no credit"));
        Gate.Response<Stream<String>> response = send(way, BodyHandlers.ofLines());
        assertThat(inFlight()).isZero();
        assertThat(response.attempts()).isEqualTo(2);
        assertThat(response.statusCode()).isEqualTo(429);
        assertThat(response.body()).containsExactly("no credit", "left");
        assertThat(send(way, BodyHandlers.ofInputStream()).body()).hasContent("no credit\nleft");
        assertThat(read(send(way, BodyHandlers.ofPublisher()).body())).isCompletedWithValue("no credit\nleft");
    }

    @Test
    void anErrorsBodyMayBeEmptyAndIsCutOffAtItsLimit() throws Exception {
        upstream.answer = (exchange, number) -> reply(exchange, 400, number == 1 ? "" : "x".repeat(3 << 20));
        assertThat(send(Way.SYNC, BodyHandlers.ofString()).body()).isEmpty();
        assertThat(send(Way.SYNC, BodyHandlers.ofByteArray()).body().length).isEqualTo(ErrorBody.MAX_BYTES);
        assertThat(inFlight()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedConnectionIsRetriedAndThenThrown(Way way) throws Exception {
        List<Gate.Failure> failures = new CopyOnWriteArrayList<>();
        gate = gate.retryIf(failure -> failures.add(failure) && failure.retryable());
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(upstream.request().uri().getHost(), 0));
            HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + notListening.getLocalPort()))
                    .build();
            assertThatThrownBy(() -> send(way, request, BodyHandlers.ofString()))
                    .isInstanceOf(ConnectException.class);
        }
        assertThat(failures).hasSize(4);
    }

    @ParameterizedTest
    @EnumSource
    void aLongRetryAfterIsBusyAndKeepsLaterCallsFromTheUpstream(Way way) {
        upstream.answer = (exchange, number) -> {
            exchange.getResponseHeaders().add("Retry-After", "3600");
            reply(exchange, 429, "");
        };
        gate = gate.withMaxWait(Duration.ZERO);
        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> send(way, BodyHandlers.ofString()))
                    .isInstanceOfSatisfying(
                            GateBusyException.class,
                            busy -> assertThat(busy.paused()).isTrue());
        }
        assertThat(upstream.requests).hasValue(1);
    }

    @ParameterizedTest
    @EnumSource
    void aStreamKeepsItsSlotUntilItIsClosedOrEnds(Way way) throws Exception {
        streamTwoLines();
        try (InputStream body = send(way, BodyHandlers.ofInputStream()).body()) {
            assertThat(body.readNBytes(4)).asString(UTF_8).isEqualTo("one\n");
            assertThat(inFlight()).isOne();
        }
        try (Stream<String> lines = send(way, BodyHandlers.ofLines()).body()) {
            assertThat(lines.iterator().next()).isEqualTo("one");
            assertThat(inFlight()).isOne();
        }
        assertThat(inFlight()).isZero();

        CompletableFuture<String> text =
                read(send(way, BodyHandlers.ofPublisher()).body());
        assertThat(inFlight()).isOne();
        goOn.countDown();
        assertThat(text.get()).isEqualTo("one\ntwo\n");
        assertThat(inFlight()).isZero();
    }

    @Test
    void aStreamThatIsClosedUnreadOrHasNoBodyFreesItsSlot() throws Exception {
        streamTwoLines();
        send(Way.SYNC, BodyHandlers.ofInputStream()).body().close();
        upstream.answer = (exchange, number) -> reply(exchange, 204, "");
        assertThat(send(Way.SYNC, BodyHandlers.ofInputStream()).body()).isEmpty();
        assertThat(inFlight()).isZero();
    }

    @Test
    void aStreamThatBreaksFreesItsSlot() throws Exception {
        upstream.answer = (exchange, number) -> {
            exchange.sendResponseHeaders(200, 100);
            exchange.getResponseBody().write('x');
            exchange.getResponseBody().flush();
            goOn.await();
        };
        InputStream body = send(Way.SYNC, BodyHandlers.ofInputStream()).body();
        upstream.close();
        assertThatThrownBy(body::readAllBytes).isInstanceOf(IOException.class);
        assertThat(inFlight()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aStreamOutlastsTheAttemptsTimeoutButNotTheDeadline(Way way) throws Exception {
        useTheManualClock(Retry.none().withAttemptTimeout(ofSeconds(1)).withDeadline(ofSeconds(9)));
        streamTwoLines();
        InputStream body = send(way, BodyHandlers.ofInputStream()).body();
        time.advance(ofSeconds(8));
        assertThat(body.readNBytes(4)).hasSize(4);
        assertThat(inFlight()).isOne();
        time.advance(ofSeconds(1));
        assertThatThrownBy(body::read).hasRootCauseInstanceOf(HttpTimeoutException.class);
        assertThat(inFlight()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void anUpstreamThatDoesNotAnswerTimesOut(Way way) {
        useTheManualClock(Retry.defaults().withAttemptTimeout(ofSeconds(1)));
        upstream.answer = (exchange, number) -> {
            time.advance(ofSeconds(1));
            goOn.await();
        };
        assertThatThrownBy(() -> send(way, BodyHandlers.ofString())).isInstanceOf(HttpTimeoutException.class);
        assertThat(inFlight()).isZero();
        assertThat(Thread.interrupted()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aHandlerThatThrowsFreesTheSlot(Way way) {
        assertThatThrownBy(() -> send(way, info -> {
                    throw new IllegalStateException("no room");
                }))
                .hasMessageContaining("no room");
        assertThat(inFlight()).isZero();
        assertThat(upstream.requests).hasValue(1);
    }

    @Test
    void cancellingACallDropsItsConnection() throws Exception {
        CountDownLatch begun = new CountDownLatch(1);
        CountDownLatch dropped = new CountDownLatch(1);
        upstream.answer = (exchange, number) -> {
            exchange.sendResponseHeaders(200, 0);
            begun.countDown();
            try {
                for (int i = 0; i < 10_000; i++) {
                    exchange.getResponseBody().write('x');
                    exchange.getResponseBody().flush();
                    Thread.sleep(5);
                }
            } catch (IOException e) {
                dropped.countDown();
            }
        };
        CompletableFuture<?> call = gate.sendAsync(CLIENT, upstream.request(), BodyHandlers.ofString());
        begun.await();
        call.cancel(true);
        dropped.await();
        assertThat(inFlight()).isZero();
    }

    private static CompletableFuture<String> read(Flow.Publisher<List<ByteBuffer>> body) {
        BodySubscriber<String> text = BodySubscribers.ofString(UTF_8);
        body.subscribe(text);
        return text.getBody().toCompletableFuture();
    }
}
