package example;

import static example.LoopbackApi.status;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Cost;
import dev.headgate.Gate;
import dev.headgate.GateBusyException;
import dev.headgate.GatedRequest;
import dev.headgate.Permit;
import dev.headgate.Retry;
import dev.headgate.spring.RestGateInterceptor;
import java.io.InterruptedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

class RestClientTest extends AdapterContract {
    private static final ClientHttpRequestFactory JDK = new JdkClientHttpRequestFactory(HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build());

    private final RestClient client = RestClient.builder()
            .requestFactory(JDK)
            .requestInterceptor(new RestGateInterceptor((request, body) -> gate))
            .requestInterceptor((request, body, execution) -> {
                request.getHeaders().add("X-Later", String.valueOf(later.incrementAndGet()));
                return execution.execute(request, body);
            })
            .build();

    @Override
    CompletableFuture<OpenResponse> post(Map<String, String> headers) {
        return inThread(() -> client.post()
                .uri(url)
                .headers(all -> headers.forEach(all::add))
                .body("prompt")
                .exchange(
                        (request, response) ->
                                new OpenResponse(response.getStatusCode().value(), response::getBody, response),
                        false));
    }

    /** On {@code HttpURLConnection}, its default. */
    @SuppressWarnings("removal")
    private RestTemplate template() {
        RestTemplate template = new RestTemplate();
        template.getInterceptors().add(new RestGateInterceptor(gate));
        return template;
    }

    @Test
    void runsOnTheExpectedVersion() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot"));
    }

    @Test
    void theManualsExampleSettles() {
        RestClient.Builder builder = RestClient.builder().requestFactory(JDK).baseUrl(url);
        String model = "small";
        String prompt = "prompt";

        Gate gate = limiter.gate("llm", "large");
        RestClient rest =
                builder.requestInterceptor(new RestGateInterceptor(gate)).build();

        GatedRequest gated = GatedRequest.through(limiter.gate("llm", model).withCost(Cost.of("tokens", 900)));
        String answer = rest.post()
                .header(GatedRequest.HEADER, gated.id())
                .body(prompt)
                .retrieve()
                .body(String.class);
        gated.permit().settle(Cost.of("tokens", tokensUsed(answer)));

        assertThat(limiter.usage("llm", "small").get(0).used()).isZero();
        assertThat(tokens("small")).isEqualTo(2);
    }

    private static long tokensUsed(String answer) {
        return answer.length();
    }

    @Test
    void theGateCanBeChosenByTheBody() {
        RestClient rest = RestClient.builder()
                .requestFactory(JDK)
                .requestInterceptor(
                        new RestGateInterceptor((request, body) -> gate.withCost(Cost.of("tokens", body.length / 4))))
                .build();
        rest.post().uri(url).body("x".repeat(40)).retrieve().toBodilessEntity();
        assertThat(tokens()).isEqualTo(10);
        assertThat(slots()).isZero();
    }

    @Test
    void aGetIsIdempotent() {
        gate = gate.withRetry(QUICK.withRepeat(Retry.Repeat.IDEMPOTENT));
        upstream.answers(status(503, "down"), status(200, "ok"));
        assertThat(client.get().uri(url).retrieve().body(String.class)).isEqualTo("ok");
    }

    @Test
    void anEarlierInterceptorCanReadABufferedBodyToo() {
        RestClient rest = RestClient.builder()
                .requestFactory(new BufferingClientHttpRequestFactory(JDK))
                .requestInterceptor((request, body, execution) -> {
                    ClientHttpResponse response = execution.execute(request, body);
                    assertThat(response.getBody()).hasContent("ok");
                    return response;
                })
                .requestInterceptor(new RestGateInterceptor(gate))
                .build();
        assertThat(rest.get().uri(url).retrieve().body(String.class)).isEqualTo("ok");
    }

    @Test
    void anInterruptInTheQueueLeavesTheThreadInterrupted() {
        try (Permit other = limiter.tryAcquire("llm", "large")) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> client.get().uri(url).retrieve().toBodilessEntity())
                    .hasCauseInstanceOf(InterruptedIOException.class);
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aTemplateRetriesAndReportsErrorsAsItWould() {
        upstream.answers(status(429, ""), status(503, "down"), status(200, "ok"), status(404, "no such model"));
        assertThat(template().postForObject(url, "prompt", String.class)).isEqualTo("ok");
        assertThatThrownBy(() -> template().getForObject(url, String.class))
                .isInstanceOf(HttpClientErrorException.NotFound.class)
                .hasMessageContaining("no such model");
        assertThat(slots()).isZero();
    }

    @Test
    void aTemplateThrowsABusyGatesExceptionAsItIs() {
        gate = gate.withMaxWait(Duration.ZERO);
        try (Permit other = limiter.tryAcquire("llm", "large")) {
            assertThatThrownBy(() -> template().getForObject(url, String.class)).isInstanceOf(GateBusyException.class);
        }
    }

    @Test
    void aClientThatIgnoresInterruptsLosesItsSlotAndIsWarnedOf() {
        useTheManualClock(QUICK.withAttemptTimeout(ofSeconds(2)));
        upstream.answers(upstream.heldBack());
        CompletableFuture<String> call = inThread(() -> template().getForObject(url, String.class));
        soon(() -> assertThat(upstream.seen).hasSize(1));
        time.advance(ofSeconds(2));
        assertThat(slots()).isZero();
        time.advance(ofSeconds(5));
        assertThat(warnings()).singleElement().asString().contains("ignores interrupts");
        upstream.goOn.countDown();
        assertThatThrownBy(call::get).hasRootCauseInstanceOf(HttpTimeoutException.class);
    }
}
