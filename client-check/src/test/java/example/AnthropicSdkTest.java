package example;

import static example.LoopbackApi.status;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.anthropic.client.AnthropicClient;
import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.core.http.StreamResponse;
import com.anthropic.errors.RateLimitException;
import com.anthropic.models.messages.Message;
import com.anthropic.models.messages.MessageCreateParams;
import com.anthropic.models.messages.RawMessageStreamEvent;
import dev.headgate.Cost;
import dev.headgate.GateBusyException;
import dev.headgate.Permit;
import java.net.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("sdk")
class AnthropicSdkTest extends GateFixture {
    private static final LoopbackApi.Answer MESSAGE =
            status(200, "{\"id\": \"m\", \"usage\": {\"input_tokens\": 5, \"output_tokens\": 7}}");
    private static final String DELTA = """
            event: message_delta
            data: {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 7}}

            """;

    private final AnthropicClient anthropic = AnthropicOkHttpClient.builder()
            .baseUrl(upstream.url())
            .proxy(Proxy.NO_PROXY)
            .apiKey("test")
            .build();
    private final MessageCreateParams params = MessageCreateParams.builder()
            .model("large")
            .maxTokens(50)
            .addUserMessage("Hello")
            .build();

    @AfterEach
    void closeTheClient() {
        anthropic.close();
    }

    private AnthropicClient through(AnthropicGate gated) {
        return anthropic.withOptions(options -> options.maxRetries(0).addInterceptor(gated));
    }

    private Message create() {
        return through(new AnthropicGate(gate)).messages().create(params);
    }

    @Test
    void theGateRetriesAndTheCallerSettles() {
        upstream.answers(status(529, "{}"), MESSAGE);

        AnthropicGate gated = new AnthropicGate(gate);
        Message message = anthropic
                .withOptions(options -> options.maxRetries(0).addInterceptor(gated))
                .messages()
                .create(params);
        gated.permit()
                .settle(Cost.of(
                        "tokens",
                        message.usage().inputTokens() + message.usage().outputTokens()));

        assertThat(upstream.seen).hasSize(2).allMatch(seen -> seen.body().contains("Hello"));
        assertThat(tokens()).isEqualTo(12);
        assertThat(slots()).isZero();
        assertThat(warnings()).isEmpty();
    }

    @Test
    void theClientOutlivesThoseThatWereMadeForOneCall() throws Exception {
        upstream.answers(MESSAGE);
        create();
        System.gc();
        assertThat(through(new AnthropicGate(gate))
                        .async()
                        .messages()
                        .create(params)
                        .get()
                        .id())
                .isEqualTo("m");
        assertThat(slots()).isZero();
    }

    @Test
    void aStreamHoldsItsSlotUntilItEndsAndIsSettled() {
        upstream.answers(upstream.twoParts(200, "", DELTA));
        AnthropicGate gated = new AnthropicGate(gate);
        try (StreamResponse<RawMessageStreamEvent> events =
                through(gated).messages().createStreaming(params)) {
            assertThat(slots()).isOne();
            upstream.goOn.countDown();
            events.stream()
                    .forEach(event -> gated.permit()
                            .settle(Cost.of(
                                    "tokens", event.asMessageDelta().usage().outputTokens())));
        }
        assertThat(slots()).isZero();
        assertThat(tokens()).isEqualTo(7);
    }

    @Test
    void closingAStreamEarlyFreesItsSlot() {
        upstream.answers(upstream.unending(200, DELTA));
        try (StreamResponse<RawMessageStreamEvent> unread =
                through(new AnthropicGate(gate)).messages().createStreaming(params)) {
            assertThat(slots()).isOne();
        }
        assertThat(slots()).isZero();
        upstreamIsDisconnected();
    }

    @Test
    void theLastErrorIsTheSdksOwnAndHoldsNoSlot() {
        upstream.answers(status(429, "{\"error\": {\"message\": \"slow down\"}}"));
        assertThatThrownBy(this::create).isInstanceOf(RateLimitException.class).hasMessageContaining("slow down");
        assertThat(upstream.seen).hasSize(3);
        assertThat(slots()).isZero();
        assertThat(tokens()).isZero();
    }

    @Test
    void aLongPauseMakesTheGateBusy() {
        upstream.answers(status(429, "{}", "Retry-After", "50"));
        assertThatThrownBy(this::create).isInstanceOf(GateBusyException.class).hasMessageContaining("paused");
    }

    @Test
    void anInterruptFreesThePlaceOrTheSlot() {
        try (Permit other = limiter.tryAcquire("llm", "large")) {
            CompletableFuture<Message> waiting = inThread(this::create);
            soon(() -> assertThat(queued()).isOne());
            waiting.cancel(true);
            soon(() -> assertThat(queued()).isZero());
        }
        assertThat(tokens()).isZero();
        upstream.answers(upstream.heldBack());
        CompletableFuture<Message> inFlight = inThread(this::create);
        soon(() -> assertThat(upstream.seen).hasSize(1));
        inFlight.cancel(true);
        slotIsFreed();
    }

    @Test
    void anAsyncCallThatIsCancelledFreesItsSlot() {
        upstream.answers(upstream.heldBack());
        CompletableFuture<Message> message =
                through(new AnthropicGate(gate)).async().messages().create(params);
        soon(() -> assertThat(upstream.seen).hasSize(1));
        message.cancel(true);
        upstream.goOn.countDown();
        slotIsFreed();
    }

    @Test
    void anAttemptTimesOut() {
        useTheManualClock(QUICK.withAttemptTimeout(ofSeconds(2)));
        upstream.answers(upstream.heldBack());
        CompletableFuture<Message> call = inThread(this::create);
        soon(() -> assertThat(upstream.seen).hasSize(1));
        time.advance(ofSeconds(2));
        assertThatThrownBy(call::get).hasRootCauseInstanceOf(TimeoutException.class);
        assertThat(slots()).isZero();
    }
}
