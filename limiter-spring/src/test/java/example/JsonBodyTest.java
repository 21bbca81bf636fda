package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.RateLimited;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** An annotation that reads the body, on a controller that Spring calls only once it has read the body itself. */
class JsonBodyTest {
    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Api {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.csrf(csrf -> csrf.disable()).build();
        }

        record Chat(String model, String prompt) {}

        @RestController
        static class Chats {
            @PostMapping("/chat")
            @RateLimited(limit = 1, window = "1h", key = "json:model")
            String chat(@RequestBody Chat chat) {
                return chat.model() + " " + chat.prompt().length();
            }
        }
    }

    private static HttpResponse<String> chat(RunningApp app, String model) {
        return app.send(app.request("/chat")
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofString(
                        "{\"prompt\": \"" + "x".repeat(100_000) + "\", \"model\": \"" + model + "\"}")));
    }

    @Test
    void aFieldIsTheKeyAndTheControllerGetsTheWholeBody() {
        try (RunningApp app = new RunningApp(Api.class, "headgate.yaml")) {
            assertThat(chat(app, "small").body()).isEqualTo("small 100000");
            assertThat(chat(app, "small").statusCode()).isEqualTo(429);
            assertThat(chat(app, "large").body()).isEqualTo("large 100000");
        }
    }
}
