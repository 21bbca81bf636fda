package example;

import static example.LoopbackApi.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.http.StreamResponse;
import com.openai.errors.RateLimitException;
import com.openai.models.chat.completions.ChatCompletion;
import com.openai.models.chat.completions.ChatCompletionChunk;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.chat.completions.ChatCompletionStreamOptions;
import dev.headgate.Cost;
import dev.headgate.GateBusyException;
import dev.headgate.GatedRequest;
import dev.headgate.okhttp.OkHttpGateInterceptor;
import java.net.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("sdk")
class OpenAiSdkTest extends GateFixture {
    private static final String USAGE =
            "\"usage\": {\"prompt_tokens\": 5, \"completion_tokens\": 7, \"total_tokens\": 12}";
    private static final String CHUNK = "data: {\"id\": \"c\", \"choices\": []}\n\n";
    private static final LoopbackApi.Answer COMPLETION =
            status(200, "{\"id\": \"c\", " + USAGE + "}", "Content-Type", "application/json");
    private static final LoopbackApi.Answer THROTTLED =
            status(429, "{\"error\": {\"message\": \"slow down\"}}", "retry-after-ms", "5");

    private final OpenAIClient openai = client();
    private final ChatCompletionCreateParams.Builder params =
            ChatCompletionCreateParams.builder().model("large").addUserMessage("Hello");

    private OpenAIClient client() {
        OpenAIOkHttpClient.Builder builder = OpenAIOkHttpClient.builder()
                .baseUrl(upstream.url())
                .proxy(Proxy.NO_PROXY)
                .apiKey("test");
        OpenAIClient openai = builder.maxRetries(0)
                .addInterceptor(new OkHttpGateInterceptor(gate))
                .build();
        return openai;
    }

    @AfterEach
    void closeTheClient() {
        openai.close();
    }

    @Test
    void theGateRetriesAndTheCallerSettles() {
        upstream.answers(THROTTLED, COMPLETION);
        GatedRequest gated = GatedRequest.through(gate);
        params.putAdditionalHeader(GatedRequest.HEADER, gated.id());
        ChatCompletion completion = openai.chat().completions().create(params.build());
        gated.permit().settle(Cost.of("tokens", completion.usage().orElseThrow().totalTokens()));
        assertThat(upstream.seen).hasSize(2).allSatisfy(seen -> {
            assertThat(seen.body()).contains("Hello");
            assertThat(seen.headers()).doesNotContainKey(GatedRequest.HEADER);
        });
        assertThat(tokens()).isEqualTo(12);
        assertThat(slots()).isZero();
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aStreamHoldsItsSlotAndIsSettledFromItsLastChunk() {
        upstream.answers(upstream.twoParts(200, CHUNK, "data: {\"choices\": [], " + USAGE + "}\n\ndata: [DONE]\n\n"));
        params.streamOptions(
                ChatCompletionStreamOptions.builder().includeUsage(true).build());

        GatedRequest gated = GatedRequest.through(gate.withCost(Cost.of("tokens", 900)));
        params.putAdditionalHeader(GatedRequest.HEADER, gated.id());
        try (StreamResponse<ChatCompletionChunk> chunks =
                openai.chat().completions().createStreaming(params.build())) {
            chunks.stream().forEach(chunk -> {
                show(chunk);
                chunk.usage().ifPresent(usage -> gated.permit().settle(Cost.of("tokens", usage.totalTokens())));
            });
        }

        assertThat(slotsAtEachChunk).hasSize(2).startsWith(1L);
        assertThat(slots()).isZero();
        assertThat(tokens()).isEqualTo(12);
    }

    private final List<Long> slotsAtEachChunk = new ArrayList<>();

    private void show(ChatCompletionChunk chunk) {
        assertThat(chunk.choices()).isEmpty();
        slotsAtEachChunk.add(slots());
        upstream.goOn.countDown();
    }

    @Test
    void closingAStreamEarlyFreesItsSlot() {
        upstream.answers(upstream.unending(200, CHUNK));
        try (StreamResponse<ChatCompletionChunk> chunks =
                openai.chat().completions().createStreaming(params.build())) {
            assertThat(chunks.stream().findFirst()).isPresent();
            assertThat(slots()).isOne();
        }
        assertThat(slots()).isZero();
        upstreamIsDisconnected();
    }

    @Test
    void anAsyncCallKeepsItsGateThoughTheHandleIsDropped() throws Exception {
        upstream.answers(COMPLETION);
        params.putAdditionalHeader(
                GatedRequest.HEADER, GatedRequest.through(estimated("small")).id());
        System.gc();
        CompletableFuture<ChatCompletion> completion =
                openai.async().chat().completions().create(params.build());
        assertThat(completion.get().id()).isEqualTo("c");
        assertThat(tokens("small")).isEqualTo(100);
    }

    @Test
    void anAsyncCallThatIsCancelledFreesItsSlot() {
        upstream.answers(exchange -> {
            upstream.goOn.await();
            COMPLETION.write(exchange);
        });
        CompletableFuture<ChatCompletion> completion =
                openai.async().chat().completions().create(params.build());
        soon(() -> assertThat(upstream.seen).hasSize(1));
        completion.cancel(true);
        upstream.goOn.countDown();
        slotIsFreed();
    }

    @Test
    void theLastErrorIsTheSdksOwn() {
        upstream.answers(THROTTLED);
        assertThatThrownBy(() -> openai.chat().completions().create(params.build()))
                .isInstanceOf(RateLimitException.class)
                .hasMessageContaining("slow down");
        assertThat(upstream.seen).hasSize(3);
        assertThat(tokens()).isZero();
    }

    @Test
    void aLongPauseIsFoundInTheSdksException() {
        upstream.answers(status(429, "{}", "Retry-After", "50"));
        Throwable thrown = catchThrowable(
                () -> openai.async().chat().completions().create(params.build()).get());
        assertThat(GateBusyException.findIn(thrown).orElseThrow().paused()).isTrue();
    }

    @Test
    void theSdksOwnRetriesAreWarnedOf() {
        upstream.answers(THROTTLED, THROTTLED, THROTTLED, COMPLETION);
        openai.withOptions(options -> options.maxRetries(1))
                .chat()
                .completions()
                .create(params.build());
        assertThat(warnings()).singleElement().asString().contains("maxRetries(0)");
    }
}
