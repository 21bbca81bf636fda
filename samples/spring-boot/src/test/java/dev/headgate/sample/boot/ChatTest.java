package dev.headgate.sample.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.spring.test.AutoConfigureHeadgate;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.client.RestClient;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@AutoConfigureHeadgate
class ChatTest {
    @Autowired
    Limiter limiter;

    @Autowired
    ManualTimeSource time;

    @LocalServerPort
    int port;

    private RestClient.RequestBodySpec post(String path) {
        return RestClient.builder()
                .defaultStatusHandler(status -> true, (request, response) -> {})
                .build()
                .post()
                .uri("http://127.0.0.1:" + port + path);
    }

    private ResponseEntity<String> ask(String user, String plan, int maxTokens) {
        String token = post("/token?user=" + user + "&plan=" + plan).retrieve().body(String.class);
        ResponseEntity<String> answer = post("/chat")
                .header("Authorization", "Bearer " + token)
                .contentType(MediaType.APPLICATION_JSON)
                .body(new Chat.Question("why limit rates", maxTokens))
                .retrieve()
                .toEntity(String.class);
        await().pollDelay(Duration.ZERO).until(() -> used("chat", user, "streams") == 0);
        return answer;
    }

    private long used(String policy, String key, String limit) {
        return limiter.usage(policy, key).stream()
                .filter(usage -> usage.name().endsWith(limit))
                .findFirst()
                .orElseThrow()
                .used();
    }

    @Test
    void anAnswerIsChargedWhatItReallyUsed() {
        assertThat(ask("ann", "free", 900).getBody()).isEqualTo("You asked: why limit rates ");
        assertThat(used("chat", "ann", "tokens")).isEqualTo(5);
        assertThat(used("model", "small", "tokens")).isEqualTo(5);
        assertThat(used("model", "small", "inflight")).isZero();
    }

    @Test
    void thePlanInTheTokenDecidesHowMuchCanBeReserved() {
        assertThat(ask("ann", "free", 5_000).getStatusCode().value()).isEqualTo(429);
        assertThat(ask("ann", "pro", 5_000).getStatusCode().value()).isEqualTo(200);
    }

    @Test
    void theSixthQuestionOfAMinuteWaits() {
        for (int i = 0; i < 5; i++) {
            assertThat(ask("ann", "free", 10).getStatusCode().value()).isEqualTo(200);
        }
        assertThat(ask("ann", "free", 10).getHeaders().getFirst("Retry-After")).isEqualTo("12");
        time.advance(Duration.ofSeconds(12));
        assertThat(ask("ann", "free", 10).getStatusCode().value()).isEqualTo(200);
    }

    @Test
    void aBusyModelCostsTheCustomerNoTokens() {
        assertThat(limiter.tryAcquire("model", "small", Cost.of("tokens", 20_000))
                        .granted())
                .isTrue();
        assertThat(ask("ann", "pro", 10_000).getStatusCode().value()).isEqualTo(503);
        assertThat(used("chat", "ann", "tokens")).isZero();
    }

    @Test
    void aCallerWithNoTokenIsTurnedAway() {
        assertThat(post("/chat").retrieve().toBodilessEntity().getStatusCode().value())
                .isEqualTo(401);
    }
}
