package dev.headgate.servlet.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClientAddressTest {
    @RegisterExtension
    final Site site = new Site();

    /** Starts a site that answers with the value of the key source {@code ip}. */
    private void echo(String http) throws Exception {
        Limiter limiter = site.limiter("http: { " + http + " }\npolicies: { unused: { limit: 1/h } }");
        ClientAddress clients = new ClientAddress(limiter.http());
        site.on(
                        "/*",
                        (request, response) -> response.getWriter()
                                .print(new RequestCaller(request, clients, limiter.http(), BodySources.NONE).ip()))
                .start();
    }

    private String client(String... headers) {
        return site.send("/", headers).body();
    }

    @Test
    void theClientIsTheRightmostUntrustedEntry() throws Exception {
        echo("trusted-proxies: [127.0.0.1, 10.0.0.0/8]");

        Map.of(
                        "192.0.2.7:5001", "192.0.2.7",
                        "198.51.100.1, 192.0.2.7, 10.0.0.2", "192.0.2.7",
                        "nonsense,192.0.2.7,,", "192.0.2.7",
                        "[::ffff:192.0.2.7]:80", "192.0.2.7",
                        "64:ff9b::c000:207", "192.0.2.7",
                        "[2001:DB8:0:1::9%eth0]:443", "2001:db8:0:1:0:0:0:0/64",
                        "10.0.0.3, 10.0.0.2", "10.0.0.3",
                        "192.0.2.7, unknown, 10.0.0.2", "10.0.0.2",
                        "example.invalid", "127.0.0.1",
                        "", "127.0.0.1")
                .forEach((header, expected) -> assertThat(client("X-Forwarded-For: " + header))
                        .as(header)
                        .isEqualTo(expected));
        assertThat(client("X-Forwarded-For: 198.51.100.1", "X-Forwarded-For: 192.0.2.7", "X-Forwarded-For: 10.0.0.2"))
                .isEqualTo("192.0.2.7");
        assertThat(client("X-Forwarded-For: " + "1:".repeat(15_000) + ", 192.0.2.7"))
                .isEqualTo("192.0.2.7");
        assertThat(client("X-Real-IP: 192.0.2.7")).isEqualTo("127.0.0.1");
    }

    @Test
    void forwardedIsReadFromTheRightWhateverTheClientQuoted() throws Exception {
        echo("trusted-proxies: 127.0.0.1, client-ip-header: forwarded, ipv6-prefix: 48");

        Map.of(
                        "for=198.51.100.1, proto=https;For=192.0.2.7;by=10.0.0.1", "192.0.2.7",
                        "for=\"[2001:db8:1:2::1]:4711\"", "2001:db8:1:0:0:0:0:0/48",
                        "for=\"unclosed, for=192.0.2.7", "192.0.2.7",
                        "for=192.0.2.7;host=\"a,for=198.51.100.1\"", "192.0.2.7",
                        "for=198.51.100.1, for=_hidden", "127.0.0.1",
                        "for=\"", "127.0.0.1")
                .forEach((header, expected) ->
                        assertThat(client("Forwarded: " + header)).as(header).isEqualTo(expected));
    }

    @Test
    void anUntrustedPeerIsTheClientAndALikelyProxyIsPointedOutOnce() throws Exception {
        echo("");

        try (LogCapture log = new LogCapture()) {
            assertThat(client("X-Forwarded-For: 192.0.2.1")).isEqualTo("127.0.0.1");
            assertThat(client("X-Forwarded-For: 192.0.2.2")).isEqualTo("127.0.0.1");
            assertThat(log.lines()).singleElement().asString().contains("trusted-proxies");
        }
    }
}
