package example;

import static example.LoopbackApi.loopback;
import static example.LoopbackApi.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.headgate.Cost;
import dev.headgate.GateBusyException;
import dev.headgate.GatedRequest;
import dev.headgate.Permit;
import dev.headgate.Retry;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every adapter does as {@code Gate.send} does. */
abstract class AdapterContract extends GateFixture {
    static final String LONG_TEXT = "0123456789".repeat(150_000);

    /** Counted by an interceptor after the gate's, which adds the count to the request as {@code X-Later}. */
    final AtomicInteger later = new AtomicInteger();

    String url = upstream.url();

    /** The body is opened once, and not before it is wanted. */
    static final class OpenResponse implements Closeable {
        final int status;
        private final Callable<InputStream> open;
        private final Closeable response;
        private InputStream body;

        OpenResponse(int status, Callable<InputStream> open, Closeable response) {
            this.status = status;
            this.open = open;
            this.response = response;
        }

        String read(int bytes) throws Exception {
            byte[] part = new byte[bytes];
            return new String(part, 0, body().readNBytes(part, 0, bytes), UTF_8);
        }

        String rest() throws Exception {
            return new String(body().readAllBytes(), UTF_8);
        }

        private InputStream body() throws Exception {
            body = body == null ? open.call() : body;
            return body;
        }

        @Override
        public void close() throws IOException {
            if (body != null) {
                body.close();
            }
            response.close();
        }
    }

    /** Posts "prompt" to {@link #url} through {@link #gate}. Cancelling the result cancels in the client's own way. */
    abstract CompletableFuture<OpenResponse> post(Map<String, String> headers);

    CompletableFuture<OpenResponse> post() {
        return post(Map.of());
    }

    static Stream<Throwable> causes(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause);
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 503, 529})
    void aRetryPassesLaterInterceptorsWithTheWholeBody(int turnedAway) throws Exception {
        upstream.answers(status(turnedAway, "no"), status(turnedAway, ""), status(200, "yes"));
        try (OpenResponse reply = post().get()) {
            assertThat(reply.rest()).isEqualTo("yes");
        }
        assertThat(upstream.seen).extracting(LoopbackApi.Seen::body).containsExactly("prompt", "prompt", "prompt");
        assertThat(upstream.seen)
                .extracting(seen -> seen.headers().get("X-Later"))
                .containsExactly(List.of("1"), List.of("2"), List.of("3"));
        assertThat(tokens()).isEqualTo(100);
        assertThat(slots()).isZero();
        assertThat(warnings()).isEmpty();
    }

    @Test
    void theLastErrorHoldsNoSlotAndKeepsItsBody() throws Exception {
        upstream.answers(status(429, "slow down"));
        try (OpenResponse reply = post().get()) {
            assertThat(slots()).isZero();
            assertThat(reply.status).isEqualTo(429);
            assertThat(reply.rest()).isEqualTo("slow down");
        }
        assertThat(upstream.seen).hasSize(3);
        assertThat(tokens()).isZero();
    }

    @Test
    void noConnectionIsRetriedAndCostsNothing() throws Exception {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(loopback(), 0));
            url = "http://127.0.0.1:" + notListening.getLocalPort();
            assertThat(causes(catchThrowable(() -> post().get()))).anyMatch(ConnectException.class::isInstance);
        }
        assertThat(later).hasValue(3);
        assertThat(tokens()).isZero();
        assertThat(slots()).isZero();
    }

    @Test
    void onlyAnIdempotencyKeyLetsAPostBeRepeatedAfterA503() throws Exception {
        gate = gate.withRetry(QUICK.withRepeat(Retry.Repeat.IDEMPOTENT));
        upstream.answers(status(503, "down"));
        post().get().close();
        assertThat(upstream.seen).hasSize(1);
        post(Map.of("Idempotency-Key", "k")).get().close();
        assertThat(upstream.seen).hasSize(4);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aPauseInTheHeadersHoldsTheNextCall() throws Exception {
        pausesFor30Seconds(status(429, "no", "Retry-After", "30"));
    }

    @Test
    void aPauseInTheBodyHoldsTheNextCall() throws Exception {
        pausesFor30Seconds(status(429, """
                {"error": {"details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "30s"}]}}"""));
    }

    private void pausesFor30Seconds(LoopbackApi.Answer answer) throws Exception {
        useTheManualClock(Retry.none());
        upstream.answers(answer, status(200, "ok"));
        post().get().close();
        GateBusyException busy =
                GateBusyException.findIn(catchThrowable(() -> post().get())).orElseThrow();
        assertThat(busy.paused()).isTrue();
        assertThat(busy.retryAfter()).contains(ofSeconds(30));
        time.advance(ofSeconds(30));
        try (OpenResponse reply = post().get()) {
            assertThat(reply.rest()).isEqualTo("ok");
        }
    }

    @Test
    void aRuleSeesTheStartOfALongErrorAndTheCallerAllOfIt() throws Exception {
        AtomicInteger judged = new AtomicInteger();
        gate = gate.retryIf(failure -> judged.addAndGet(failure.body().length()) < 0);
        upstream.answers(status(400, LONG_TEXT));
        try (OpenResponse reply = post().get()) {
            assertThat(judged).hasValue(1 << 20);
            assertThat(slots()).isOne();
            assertThat(reply.rest().equals(LONG_TEXT)).isTrue();
            assertThat(slots()).isZero();
        }
    }

    @Test
    void aResponseThatIsRetriedIsClosed() throws Exception {
        upstream.answers(upstream.unending(429, LONG_TEXT), status(200, "ok"));
        try (OpenResponse reply = post().get()) {
            assertThat(reply.rest()).isEqualTo("ok");
        }
        upstreamIsDisconnected();
    }

    @Test
    void aResponseIsClosedIfTheRuleThrows() {
        gate = gate.retryIf(failure -> {
            throw new IllegalStateException("bad rule");
        });
        upstream.answers(upstream.unending(429, LONG_TEXT));
        assertThatThrownBy(() -> post().get()).hasRootCauseMessage("bad rule");
        slotIsFreed();
        upstreamIsDisconnected();
    }

    @Test
    void aStreamHoldsItsSlotToItsEndAndIsSettledAfterwards() throws Exception {
        upstream.answers(upstream.twoParts(200, "one", "two"));
        GatedRequest gated = GatedRequest.through(gate);
        try (OpenResponse reply = post(Map.of(GatedRequest.HEADER, gated.id())).get()) {
            assertThat(reply.read(3)).isEqualTo("one");
            assertThat(slots()).isOne();
            upstream.goOn.countDown();
            assertThat(reply.rest()).isEqualTo("two");
            assertThat(slots()).isZero();
        }
        gated.permit().settle(Cost.of("tokens", 7));
        assertThat(tokens()).isEqualTo(7);
        assertThat(upstream.seen.get(0).headers()).doesNotContainKey(GatedRequest.HEADER);
    }

    @Test
    void aRequestsOwnGateTakesThePlaceOfTheUsualOne() throws Exception {
        String id = GatedRequest.through(estimated("small")).id();
        post(Map.of("headgate-request", id)).get().close();
        assertThat(tokens("small")).isEqualTo(100);
        assertThat(tokens("large")).isZero();
        assertThat(upstream.seen.get(0).headers()).doesNotContainKey(GatedRequest.HEADER);
    }

    @Test
    void anUnknownIdSendsNothing() {
        assertThatThrownBy(() -> post(Map.of(GatedRequest.HEADER, "made-up")).get())
                .hasMessageContaining("is not the id() of a GatedRequest");
        assertThat(upstream.seen).isEmpty();
    }

    @Test
    void aStreamThatBreaksFreesItsSlot() throws Exception {
        upstream.answers(exchange -> {
            upstream.twoParts(200, "one", "").write(exchange);
            throw new IOException("the upstream drops the connection");
        });
        OpenResponse reply = post().get();
        assertThat(reply.read(3)).isEqualTo("one");
        upstream.goOn.countDown();
        assertThatThrownBy(reply::rest).isInstanceOf(Exception.class);
        assertThat(slots()).isZero();
    }

    @Test
    void closingAStreamFreesItsSlotAndItsConnection() throws Exception {
        upstream.answers(upstream.unending(200, "one"));
        try (OpenResponse reply = post().get()) {
            assertThat(reply.read(3)).isEqualTo("one");
        }
        slotIsFreed();
        assertThat(tokens()).isEqualTo(100);
        upstreamIsDisconnected();
    }

    @Test
    void cancellingInTheQueueFreesThePlaceAndChargesNothing() {
        try (Permit other = limiter.tryAcquire("llm", "large")) {
            CompletableFuture<OpenResponse> call = post();
            soon(() -> assertThat(queued()).isOne());
            call.cancel(true);
            soon(() -> assertThat(queued()).isZero());
        }
        assertThat(slots()).isZero();
        assertThat(tokens()).isZero();
        assertThat(later).hasValue(0);
    }

    @Test
    void cancellingInFlightFreesTheSlotAndIsNeverRetried() {
        gate = gate.retryIf(failure -> true);
        upstream.answers(upstream.heldBack());
        CompletableFuture<OpenResponse> call = post();
        soon(() -> assertThat(upstream.seen).hasSize(1));
        call.cancel(true);
        slotIsFreed();
        assertThat(tokens()).isEqualTo(100);
        assertThat(later).hasValue(1);
    }

    @Test
    void aBusyGateSendsNothing() {
        gate = gate.withMaxWait(Duration.ZERO);
        try (Permit other = limiter.tryAcquire("llm", "large")) {
            assertThat(GateBusyException.findIn(catchThrowable(() -> post().get())))
                    .hasValueSatisfying(busy -> assertThat(busy.paused()).isFalse());
        }
        assertThat(later).hasValue(0);
    }

    @Test
    void anAttemptTimesOut() {
        useTheManualClock(QUICK.withAttemptTimeout(ofSeconds(2)));
        upstream.answers(upstream.heldBack());
        CompletableFuture<OpenResponse> call = post();
        soon(() -> assertThat(upstream.seen).hasSize(1));
        timesOut(call);
    }

    @Test
    void anAttemptTimesOutInTheBodyOfAnError() {
        useTheManualClock(QUICK.withAttemptTimeout(ofSeconds(2)));
        upstream.answers(exchange -> {
            exchange.getResponseHeaders().add("Retry-After", "1");
            upstream.unending(500, "one").write(exchange);
        });
        CompletableFuture<OpenResponse> call = post();
        soon(() -> assertThat(upstream.seen).hasSize(1));
        // The pause shows that the client has read the head.
        soon(() -> assertThat(
                        catchThrowable(() -> gate.withMaxWait(Duration.ZERO).call(attempt -> "")))
                .hasMessageContaining("paused"));
        timesOut(call);
        upstreamIsDisconnected();
    }

    private void timesOut(CompletableFuture<OpenResponse> call) {
        time.advance(ofSeconds(2));
        assertThat(slots()).isZero();
        assertThat(causes(catchThrowable(call::get))).anyMatch(HttpTimeoutException.class::isInstance);
    }

    @Test
    void theDeadlineCutsOffAStreamThatStalls() throws Exception {
        useTheManualClock(QUICK.withDeadline(ofSeconds(5)));
        upstream.answers(upstream.unending(200, "one"));
        try (OpenResponse reply = post().get()) {
            assertThat(reply.read(3)).isEqualTo("one");
            CompletableFuture<String> rest = inThread(reply::rest);
            time.advance(ofSeconds(5));
            assertThat(slots()).isZero();
            assertThat(causes(catchThrowable(rest::get))).anyMatch(HttpTimeoutException.class::isInstance);
        }
        upstreamIsDisconnected();
    }

    @Test
    void theDeadlineEndsABodyThatIsNeverRead() throws Exception {
        useTheManualClock(QUICK.withDeadline(ofSeconds(5)));
        upstream.answers(upstream.unending(200, "one"));
        OpenResponse reply = post().get();
        assertThat(slots()).isOne();
        time.advance(ofSeconds(5));
        assertThat(slots()).isZero();
        upstreamIsDisconnected();
        assertThat(causes(catchThrowable(reply::rest))).anyMatch(HttpTimeoutException.class::isInstance);
    }

    @Test
    void withoutADeadlineABodyThatIsNeverReadIsWarnedOf() throws Exception {
        useTheManualClock(QUICK);
        OpenResponse kept = post().get();
        time.advance(ofMinutes(10));
        kept.close();
        assertThat(warnings()).singleElement().asString().contains("still holds its slot");
    }

    @Test
    void anEmptyResponseHoldsNothing() throws Exception {
        upstream.answers(status(204, ""));
        assertThat(post().get().status).isEqualTo(204);
        assertThat(slots()).isZero();
    }
}
