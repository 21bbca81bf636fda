package dev.headgate.servlet.internal.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.Container;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Undertow answers wrong Basic credentials itself, before any filter, so those tests do not run on every container. */
class SourcesTest {
    @RegisterExtension
    final Site site = new Site();

    private void limitBy(String key) throws Exception {
        site.start("policies: { api: { match: /**, key: '" + key + "', limit: 1/h } }");
    }

    private int statusAt(String host) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(site.url("/")).getPort())) {
            socket.getOutputStream()
                    .write(("GET / HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n").getBytes(ISO_8859_1));
            return Reply.read(socket).status();
        }
    }

    private static String basic(String pair, Charset charset) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(pair.getBytes(charset));
    }

    @Test
    @Tag(Container.EVERY)
    void everySpellingOfAPathMeetsItsCounter() throws Exception {
        site.at("/shop");
        limitBy("method + path");

        assertThat(site.status("/shop/a/b")).isEqualTo(200);
        assertThat(List.of("/a/b?x=1", "/a//b/", "/a/%62", "/a;v=1/b", "/a/./b", "/a/x/../b", "/a%2Fb"))
                .allSatisfy(
                        path -> assertThat(site.status("/shop" + path)).as(path).isEqualTo(429));
        assertThat(List.of(site.status("PUT /shop/a/b"), site.status("/shop/a/B")))
                .containsOnly(200);
    }

    @Test
    @Tag(Container.EVERY)
    void aHostHasNoCasePortOrLastDot() throws Exception {
        limitBy("host");

        assertThat(List.of(statusAt("a.test"), statusAt("A.Test:8080"), statusAt("a.test."), statusAt("b.test")))
                .containsExactly(200, 429, 429, 200);
    }

    @Test
    @Tag(Container.EVERY)
    void aCookieIsFoundAmongOthersInAnySpelling() throws Exception {
        limitBy("cookie:sid");

        assertThat(Stream.of("sid=1", "x=2; sid=1", "sid=\"1\"", "sid=%31", "sid=2", "SID=1", "x=3")
                        .map(cookies -> site.status("/", "Cookie: " + cookies)))
                .as("the last two are counted by address")
                .containsExactly(200, 429, 429, 429, 200, 200, 429);
    }

    @Test
    void theBasicUserIsTheSameWhateverThePasswordAndEncoding() throws Exception {
        limitBy("lower(basic-user)");

        assertThat(site.status("/", basic("zo\u00eb:one", UTF_8))).isEqualTo(200);
        assertThat(List.of(
                        basic("ZO\u00cb:t:w\u0001o", UTF_8),
                        basic("zo\u00eb:", ISO_8859_1),
                        basic("zo\u00eb:x", UTF_8).replace("Basic ", "bASIC  ").replace("=", "")))
                .allMatch(header -> site.status("/", header) == 429);
        assertThat(site.status("/", basic("bob:one", UTF_8))).isEqualTo(200);
    }

    @Test
    void credentialsThatCannotBeReadSignNobodyIn() throws Exception {
        site.start("policies: { api: { match: /**, key: principal | basic-user, unless: 'role:admin', limit: 1/h } }");

        assertThat(site.statuses(2, "/", "Authorization: Basic !")).containsExactly(200, 429);
    }

    @Test
    @Tag(Container.EVERY)
    void aRequiredKeyIsNamedInA400() throws Exception {
        site.start("policies: { api: { match: /**, key: 'header:X-Api-Key', missing-key: deny, limit: 1/h } }");

        Reply reply = site.send("/", "X-Api-Key: ");
        assertThat(reply.json())
                .containsEntry("status", 400L)
                .containsEntry("detail", "The request lacks header:x-api-key.");
        assertThat(site.statuses(2, "/", "X-Api-Key: k")).containsExactly(200, 429);
    }
}
