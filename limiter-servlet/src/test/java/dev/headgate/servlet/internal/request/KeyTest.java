package dev.headgate.servlet.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.Container;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag(Container.EVERY)
class KeyTest {
    @RegisterExtension
    final Site site = new Site();

    private void limitBy(String key) throws Exception {
        site.start("http: { trusted-proxies: 127.0.0.1 }\n" + "policies: { api: { match: '/api/{id}/**', key: '" + key
                + "', limit: 1/h } }");
    }

    @ParameterizedTest
    @CsvSource({"header:X-Api-Key, x-api-key", "principal, Test-User", "attribute:plan, Test-Plan"})
    void eachIdentityHasItsCounterAndAMissingOneFallsBackToTheAddress(String key, String header) throws Exception {
        limitBy(key);

        assertThat(site.statuses(2, "/api/1", header + ": a")).containsExactly(200, 429);
        assertThat(site.status("/api/1", header + ": b")).isEqualTo(200);
        assertThat(site.status("/api/1", "X-Forwarded-For: 192.0.2.1")).isEqualTo(200);
        assertThat(site.status("/api/1", "X-Forwarded-For: 192.0.2.1", header + ":  "))
                .isEqualTo(429);
        assertThat(site.status("/api/1", "X-Forwarded-For: 192.0.2.2", header + ":"))
                .isEqualTo(200);
        assertThat(site.status("/api/1", header + ": 192.0.2.1")).isEqualTo(200);
    }

    @Test
    void hugeAndOddValuesAreKeysLikeAnyOther() throws Exception {
        limitBy("header:X-Api-Key");
        String huge = "k".repeat(30_000);

        for (String value :
                List.of(huge + "1", huge + "2", "{}", "\u00ff\u00fe", "\u00ff\u00fd", "%00\"\\", ",", "null")) {
            assertThat(site.statuses(2, "/api/1", "X-Api-Key: " + value)).containsExactly(200, 429);
        }
    }

    @Test
    void respellingCredentialsGivesNoFreshCounter() throws Exception {
        limitBy("header:Authorization");

        assertThat(site.status("/api/1", "Authorization: Bearer abc")).isEqualTo(200);
        assertThat(site.status("/api/1", "Authorization: bEARER   abc")).isEqualTo(429);
        assertThat(site.status("/api/1", "Authorization: Bearer abc", "Authorization: x"))
                .isEqualTo(429);
        assertThat(site.status("/api/1", "Authorization: Bearer ABC")).isEqualTo(200);
    }

    @Test
    void aBasicCredentialHasOneCounterHoweverItsBase64IsSpelt() throws Exception {
        limitBy("header:Authorization");

        // These are ann:ann and bob:bob. Undertow itself rejects a wrong password, even on a path that is open to all.
        assertThat(site.status("/api/1", "Authorization: Basic YW5uOmFubg==")).isEqualTo(200);
        for (String spelling : List.of("Basic YW5uOmFubg", "basic  YW5uOmFubh==", "BasicXYW5uOmFubg==")) {
            assertThat(site.status("/api/1", "Authorization: " + spelling))
                    .as(spelling)
                    .isEqualTo(429);
        }
        assertThat(site.status("/api/1", "Authorization: Basic Ym9iOmJvYg==")).isEqualTo(200);
    }

    @Test
    void aQueryKeyIsTheFirstValueDecoded() throws Exception {
        limitBy("query:user");

        assertThat(site.status("/api/1?user=a+b")).isEqualTo(200);
        assertThat(site.status("/api/1?x&%75ser=a%20b&user=c")).isEqualTo(429);
        assertThat(site.status("/api/1")).isEqualTo(200);
        assertThat(site.status("/api/1?user=%zz"))
                .as("counted by its address, if the container lets it in")
                .isEqualTo(Container.name().equals("undertow") ? 400 : 429);
    }

    @Test
    void aQueryKeyLeavesAFormBodyUnread() throws Exception {
        site.on(
                "/api/*",
                (request, response) ->
                        response.getWriter().print(request.getReader().readLine()));
        limitBy("query:user");

        try (Socket socket = site.open(
                "POST /api/1?user=a", "Content-Type: application/x-www-form-urlencoded", "Content-Length: 3")) {
            socket.getOutputStream().write(new byte[] {'x', '=', '1'});
            assertThat(Reply.read(socket).body()).isEqualTo("x=1");
        }
    }

    @Test
    void aPathKeyIsChargedHoweverThePathIsRead() throws Exception {
        limitBy("path:id");

        assertThat(site.status("/api/ann/x")).isEqualTo(200);
        assertThat(site.status("/api/bob/x")).isEqualTo(200);
        for (String path : List.of("/api/%61nn/y", "/api/ann;v=2/x", "/api/fresh/../ann/x", "/api/ann/../fresh/x")) {
            assertThat(site.status(path)).as(path).isEqualTo(429);
        }
    }
}
