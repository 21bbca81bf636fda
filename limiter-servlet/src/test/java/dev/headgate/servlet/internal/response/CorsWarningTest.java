package dev.headgate.servlet.internal.response;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.Container;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(Container.EVERY)
class CorsWarningTest {
    private static final String ORIGIN = "Origin: https://app.example";

    @RegisterExtension
    final Site site = new Site();

    /** The site allows every origin, so this takes that back except under {@code /allowed}. */
    private void startWithoutCors() throws Exception {
        site.filter((request, response, chain) -> {
                    if (!((HttpServletRequest) request).getRequestURI().equals("/allowed")) {
                        ((HttpServletResponse) response).reset();
                    }
                    chain.doFilter(request, response);
                })
                .start("policies: { api: { match: /**, limit: 1/h } }");
        assertThat(site.status("/")).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sec-Fetch-Site: cross-site", "Accept: */*"})
    void theFirstRefusalThatABrowserCannotReadIsLogged(String header) throws Exception {
        startWithoutCors();

        try (LogCapture log = new LogCapture()) {
            assertThat(site.statuses(2, "/", ORIGIN, header, "Sec-Fetch-Mode: cors"))
                    .containsOnly(429);
            assertThat(log.lines())
                    .singleElement()
                    .asString()
                    .startsWith("WARN")
                    .contains("CorsFilter");
        }
    }

    @Test
    void otherRefusalsAreNot() throws Exception {
        startWithoutCors();

        try (LogCapture log = new LogCapture()) {
            assertThat(site.status("/")).isEqualTo(429);
            assertThat(site.status("/allowed", ORIGIN)).isEqualTo(429);
            assertThat(site.status("/", "Origin: http://localhost")).isEqualTo(429);
            assertThat(site.status("/", ORIGIN, "X-Forwarded-Host: app.example"))
                    .isEqualTo(429);
            assertThat(site.status("/", ORIGIN, "Sec-Fetch-Site: same-origin", "Sec-Fetch-Mode: cors"))
                    .isEqualTo(429);
            assertThat(site.status("/", ORIGIN, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate"))
                    .isEqualTo(429);
            assertThat(log.lines()).isEmpty();
        }
    }
}
