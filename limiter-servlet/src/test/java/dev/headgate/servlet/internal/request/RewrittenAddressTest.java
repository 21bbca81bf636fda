package dev.headgate.servlet.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Forged headers, on a container that takes the peer's address from them. The real peer is 127.0.0.1. */
@Tag(Container.EVERY)
class RewrittenAddressTest {
    @RegisterExtension
    final Site site = new Site().rewritingAddresses();

    private final LogCapture log = new LogCapture();

    @AfterEach
    void stopCapturing() {
        log.close();
    }

    private void start(String http) throws Exception {
        var limiter = site.limiter("http: { " + http + " }\npolicies: { api: { match: /**, key: ip, limit: 1/h } }");
        site.filter(new RateLimitFilter(limiter))
                .filter(new RateLimitFilter(limiter))
                .start();
    }

    private List<Integer> statuses(String... forwardedFor) {
        return Stream.of(forwardedFor)
                .map(value -> site.status("/", "X-Forwarded-For: " + value))
                .toList();
    }

    private List<String> warnings() {
        return log.lines().stream()
                .filter(line -> line.startsWith("WARN") && line.contains("choose its own address"))
                .toList();
    }

    @Test
    void withNoTrustedProxiesTheContainerIsBelievedAndTheLogSaysSoOnce() throws Exception {
        start("");
        String container = Container.name().replaceAll("-.*", "");

        assertThat(warnings()).as("at start-up").hasSize(container.equals("undertow") ? 0 : 1);
        assertThat(statuses("192.0.2.1", "192.0.2.2", "192.0.2.2")).containsExactly(200, 200, 429);
        assertThat(warnings())
                .singleElement()
                .asString()
                .containsIgnoringCase(container)
                .contains("trusted-proxies");
    }

    @Test
    void aPeerThatIsNotTrustedIsTheClientWhateverItClaims() throws Exception {
        start("trusted-proxies: 10.0.0.1");

        assertThat(statuses("192.0.2.1", "192.0.2.2", "192.0.2.3, 10.0.0.1")).containsExactly(200, 429, 429);
    }

    @Test
    void behindATrustedProxyOnlyWhatItAppendedCounts() throws Exception {
        start("trusted-proxies: [127.0.0.1, 203.0.113.9]");

        assertThat(statuses(
                        "198.51.100.1, 192.0.2.1",
                        "198.51.100.2, 192.0.2.1",
                        "198.51.100.3, 192.0.2.1, 203.0.113.9",
                        "198.51.100.1, 192.0.2.2",
                        "2001:db8:1:1::9"))
                .containsExactly(200, 429, 429, 200, 200);
        assertThat(warnings())
                .as("Tomcat's valve drops private entries before the filter sees them")
                .hasSize(Container.name().startsWith("tomcat") ? 1 : 0);
    }

    @Test
    void anotherHeaderIsReadFromTheRealPeer() throws Exception {
        start("trusted-proxies: 127.0.0.1, client-ip-header: X-Real-IP");

        assertThat(site.status("/", "X-Real-IP: 192.0.2.1", "X-Forwarded-For: 198.51.100.1"))
                .isEqualTo(200);
        assertThat(site.status("/", "X-Real-IP: 192.0.2.1", "X-Forwarded-For: 198.51.100.2"))
                .isEqualTo(429);
        assertThat(site.status("/", "X-Real-IP: 192.0.2.2", "X-Forwarded-For: 198.51.100.2"))
                .isEqualTo(200);
        assertThat(warnings()).isEmpty();
    }
}
