package dev.headgate.servlet.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyWarningsTest {
    @RegisterExtension
    final Site site = new Site();

    private final LogCapture log = new LogCapture();

    @AfterEach
    void stopCapturing() {
        log.close();
    }

    private void start(String trusted) throws Exception {
        site.start("http: { trusted-proxies: [" + trusted + "] }\npolicies: { api: { match: /**, limit: 1/h } }");
    }

    private void reportAddress(String address) {
        site.filter((request, response, chain) -> chain.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) request) {
                    @Override
                    public String getRemoteAddr() {
                        return address;
                    }
                },
                response));
    }

    private List<String> warnings() {
        return log.lines().stream().filter(line -> line.startsWith("WARN")).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10.0.0.1              | X-Forwarded-For: 192.0.2.1 | 127.0.0.1, because http.trusted-proxies does not have it
            127.0.0.1             | X-Real-IP: 192.0.2.1       | sent X-Real-IP but no X-Forwarded-For
            127.0.0.1             | X-Forwarded-For: unknown   | an entry that is no IP address
            127.0.0.1, 10.0.0.0/8 | X-Forwarded-For: 10.0.0.3  | 10.0.0.3 is itself in http.trusted-proxies
            """)
    void aMistakeThatShowsInARequestIsLoggedOnce(String trusted, String header, String warning) throws Exception {
        start(trusted);

        assertThat(site.statuses(2, "/", header)).containsExactly(200, 429);
        assertThat(warnings()).singleElement().asString().contains(warning);
    }

    @Test
    void trustingEveryoneIsLoggedAtStartUp() throws Exception {
        start("0.0.0.0/0");

        assertThat(warnings()).singleElement().asString().contains("0.0.0.0/0");
    }

    @Test
    void aSoundSetUpIsOnlyToldWhatItRestsOn() throws Exception {
        start("127.0.0.1");

        assertThat(site.status("/")).isEqualTo(200);
        assertThat(site.status("/", "X-Forwarded-For: 192.0.2.1")).isEqualTo(200);
        assertThat(site.status("/", "X-Forwarded-For: 2001:db8:1:1:a:b:c:d:51108"))
                .isEqualTo(200);
        assertThat(site.status("/", "X-Forwarded-For: 2001:db8:1:1::9")).isEqualTo(429);
        assertThat(warnings()).isEmpty();
        assertThat(log.lines())
                .filteredOn(line -> line.contains("outermost proxy must overwrite"))
                .hasSize(1);
    }

    @Test
    void aFilterOfTheApplicationsOwnThatReplacesTheAddressIsLoggedOnce() throws Exception {
        reportAddress("192.0.2.1");
        start("");

        assertThat(site.statuses(2, "/", "X-Real-IP: 192.0.2.1")).containsExactly(200, 429);
        assertThat(warnings()).singleElement().asString().contains("replaced that of the peer 127.0.0.1");
    }

    @Test
    void aPeerWithNoAddressIsLoggedOnce() throws Exception {
        reportAddress("");
        start("");

        assertThat(site.statuses(2, "/")).containsExactly(200, 429);
        assertThat(warnings()).singleElement().asString().contains("Unix socket");
    }
}
