package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

class ActuatorTest {
    private static final String TOKEN = "a-long-token-for-the-tests";

    /** Only Actuator is open, and Spring Security checks for CSRF. */
    @EnableAutoConfiguration
    static class Watched {
        /** Boot sets the log up anew as it starts. */
        @Bean
        LogCapture log() {
            return new LogCapture();
        }

        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers("/actuator/**")
                            .permitAll()
                            .anyRequest()
                            .denyAll())
                    .build();
        }
    }

    private static HttpRequest.Builder reset(RunningApp app, String path) {
        return app.request(path)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("policy=export&key=ann"));
    }

    @Test
    void anOutageShowsInTheDetailsAndTheServiceStaysUp() {
        try (RedisServer redis = RedisServer.start();
                RunningApp app = new RunningApp(
                        Watched.class,
                        "admin.yaml",
                        "headgate.redis.url=" + redis.url(),
                        "headgate.redis.timeout=2s",
                        "headgate.use-spring-redis=false",
                        "management.endpoint.health.show-details=always",
                        "management.health.redis.enabled=false",
                        "management.endpoints.web.exposure.include=health,headgate",
                        "headgate.policies.export.customers.sk-secret.limit=5/day",
                        "headgate.policies.export.unless=header:X-Bypass = sk-secret")) {
            assertThat(app.send(app.request("/actuator/health/headgate")).body())
                    .contains("\"UP\"", "\"counters\":\"redis\"", "\"redis\":\"up\"", "\"policies\":1");
            assertThat(app.send(app.request("/actuator/headgate")).body())
                    .contains("\"name\":\"export\"", "9 requests per")
                    .doesNotContain("sk-secret");
            assertThat(app.send(app.request("/headgate/")).statusCode()).isEqualTo(403);

            redis.kill();

            HttpResponse<String> health = app.send(app.request("/actuator/health"));
            assertThat(health.statusCode()).isEqualTo(200);
            assertThat(health.body())
                    .contains("\"redis\":\"down\"", "\"cause\":")
                    .doesNotContain("DOWN");
        }
    }

    @Test
    void aTokenAloneOpensTheAdminPageAndNothingElse() {
        try (RunningApp app = new RunningApp(
                Watched.class,
                "admin.yaml",
                "headgate.admin.token=" + TOKEN,
                "management.health.headgate.enabled=false",
                "management.health.redis.enabled=false",
                "management.endpoint.health.show-details=always")) {
            assertThat(app.send(app.request("/headgate/")).body()).contains("Admin token");
            assertThat(app.send(app.request("/headgate")).headers().firstValue("Location"))
                    .hasValue("./headgate/");
            assertThat(app.send(reset(app, "/headgate/api/reset")).statusCode()).isEqualTo(401);
            assertThat(app.send(reset(app, "/headgate/api/reset").header("X-Headgate-Token", TOKEN))
                            .body())
                    .contains("\"remaining\":9");
            assertThat(app.send(app.request("/headgate/../other").header("X-Headgate-Token", TOKEN))
                            .statusCode())
                    .isIn(400, 403);
            assertThat(app.send(app.request("/actuator/health")).body()).doesNotContain("headgate\"");
            assertThat(app.send(app.request("/actuator/headgate")).statusCode()).isIn(403, 404);
        }
    }

    @ParameterizedTest
    @CsvSource({"headgate.admin.path=/, a prefix of its own", "headgate.admin.tokn=s3cret, headgate.admin.tokn"})
    void aWrongSettingOfTheAdminPageStopsStartUp(String property, String message) {
        assertThatThrownBy(() -> Contexts.start(
                        context -> TestPropertyValues.of(property).applyTo(context)))
                .hasStackTraceContaining(message)
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void whatWouldGetInTheWayOfTheAdminPageIsWarnedOf() {
        try (RunningApp app = new RunningApp(
                Watched.class,
                "admin.yaml",
                "headgate.admin.role=operator",
                "headgate.policies.all.match=/**",
                "headgate.policies.all.limit=9/s",
                "spring.mvc.servlet.path=/app")) {
            LogCapture log = app.bean(LogCapture.class);
            assertThat(log.lines()).anyMatch(line -> line.contains("[all] also limit the admin page"));
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("PathPatternRequestMatcher"))
                    .hasSize(System.getProperty("expected.boot").startsWith("3") ? 1 : 0);
        }
    }
}
