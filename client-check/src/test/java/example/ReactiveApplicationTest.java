package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.spring.WebClientGateFilter;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.web.reactive.function.client.WebClient;

class ReactiveApplicationTest {
    @EnableAutoConfiguration
    static class App {}

    @Test
    void theStarterGivesAGateToAnApplicationWithoutServlets() {
        assertThat(ClassUtils.isPresent("jakarta.servlet.Filter", null)).isFalse();
        try (LoopbackApi upstream = new LoopbackApi();
                ConfigurableApplicationContext app = SpringApplication.run(
                        App.class,
                        "--server.address=127.0.0.1",
                        "--server.port=0",
                        "--headgate.policies.llm.limit=5/day")) {
            Limiter limiter = app.getBean(Limiter.class);
            WebClient client = WebClient.builder()
                    .filter(new WebClientGateFilter(limiter.gate("llm", "large")))
                    .build();
            assertThat(client.get()
                            .uri(upstream.url())
                            .retrieve()
                            .bodyToMono(String.class)
                            .block())
                    .isEqualTo("ok");
            assertThat(limiter.usage("llm", "large").get(0).used()).isOne();
        }
    }
}
