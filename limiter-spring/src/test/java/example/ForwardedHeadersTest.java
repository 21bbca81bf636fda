package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.testing.LogCapture;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.stream.Stream;
import org.apache.catalina.filters.RemoteIpFilter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** Forged forwarding headers under each way that Boot has to read them, on Tomcat. The real peer is 127.0.0.1. */
@Tag("slow")
class ForwardedHeadersTest {
    private static final String NONE = "--server.forward-headers-strategy=none";
    private static final String NATIVE = "--server.forward-headers-strategy=native";
    private static final String FRAMEWORK = "--server.forward-headers-strategy=framework";
    private static final String KUBERNETES = "--spring.main.cloud-platform=kubernetes";
    private static final String TOMCATS_FILTER = "--test.remote-ip-filter=true";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private LogCapture log;
    private ConfigurableApplicationContext application;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.build();
        }

        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager();
        }

        @Bean
        ServletRegistrationBean<HttpServlet> api() {
            return new ServletRegistrationBean<>(
                    new HttpServlet() {
                        @Override
                        protected void doGet(HttpServletRequest request, HttpServletResponse response) {}
                    },
                    "/api");
        }

        @Bean
        @ConditionalOnProperty("test.remote-ip-filter")
        FilterRegistrationBean<RemoteIpFilter> remoteIp() {
            FilterRegistrationBean<RemoteIpFilter> registration = new FilterRegistrationBean<>(new RemoteIpFilter());
            registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
            return registration;
        }
    }

    private void start(String... arguments) {
        SpringApplication boot = new SpringApplication(Application.class);
        // Boot resets logging as it starts.
        boot.addInitializers(context -> log = new LogCapture());
        application = boot.run(Stream.concat(
                        Stream.of(
                                "--server.address=127.0.0.1",
                                "--server.port=0",
                                "--spring.main.banner-mode=off",
                                "--spring.main.lazy-initialization=true",
                                "--headgate.policies.forged.match=/api",
                                "--headgate.policies.forged.key=ip",
                                "--headgate.policies.forged.limit=1/h"),
                        Stream.of(arguments))
                .toArray(String[]::new));
    }

    @AfterEach
    void stop() {
        application.close();
        log.close();
    }

    private int status(String... headers) {
        String port = application.getEnvironment().getProperty("local.server.port");
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api"))
                .headers(headers)
                .build();
        return HTTP.sendAsync(request, BodyHandlers.discarding()).join().statusCode();
    }

    private List<Integer> statuses(String... forwardedFor) {
        return Stream.of(forwardedFor)
                .map(value -> status("X-Forwarded-For", value))
                .toList();
    }

    private List<String> warnings() {
        return log.lines().stream()
                .filter(line -> line.startsWith("WARN") && line.contains("choose its own address"))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        KUBERNETES + ", RemoteIpValve",
        FRAMEWORK + ", ForwardedHeaderFilter",
        TOMCATS_FILTER + ", RemoteIpFilter"
    })
    void startUpWarnsWhereAClientCanChooseItsAddress(String strategy, String culprit) {
        start(strategy);

        assertThat(warnings()).singleElement().asString().contains(culprit, "http.trusted-proxies");
        assertThat(statuses("192.0.2.1", "192.0.2.2")).containsExactly(200, 200);
        assertThat(warnings()).hasSize(1);
    }

    @Test
    void withNoStrategyTheHeaderIsIgnoredEvenOnKubernetes() {
        start(NONE, KUBERNETES);

        assertThat(statuses("192.0.2.1", "192.0.2.2")).containsExactly(200, 429);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aValveThatKnowsItsProxiesNeedsNoWarning() {
        start(NATIVE, "--server.tomcat.remoteip.internal-proxies=127\\.0\\.0\\.1");

        assertThat(statuses("192.0.2.1, 10.0.0.7", "192.0.2.2, 10.0.0.7", "10.0.0.8"))
                .containsExactly(200, 429, 200);
        assertThat(warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {NATIVE, FRAMEWORK})
    void aPeerThatIsNotTrustedIsTheClientWhateverItClaims(String strategy) {
        start(strategy, "--headgate.http.trusted-proxies=10.0.0.1");

        assertThat(statuses("192.0.2.1", "192.0.2.2", "10.0.0.1, 192.0.2.3")).containsExactly(200, 429, 429);
        assertThat(status("Forwarded", "for=192.0.2.4")).isEqualTo(429);
    }

    @ParameterizedTest
    @ValueSource(strings = {NATIVE, FRAMEWORK, TOMCATS_FILTER})
    void behindATrustedProxyOnlyWhatItAppendedCounts(String strategy) {
        start(strategy, "--headgate.http.trusted-proxies=127.0.0.1");

        assertThat(statuses("198.51.100.1, 192.0.2.1", "198.51.100.2, 192.0.2.1", "198.51.100.1, 192.0.2.2"))
                .containsExactly(200, 429, 200);
        assertThat(status("Forwarded", "for=198.51.100.3", "X-Forwarded-For", "192.0.2.1"))
                .isEqualTo(429);
        if (strategy.equals(NATIVE)) {
            assertThat(warnings()).singleElement().asString().contains("internal-proxies");
        } else {
            assertThat(statuses("198.51.100.4, 10.0.0.7", "198.51.100.5, 10.0.0.7"))
                    .containsExactly(200, 429);
            assertThat(warnings()).isEmpty();
        }
    }
}
