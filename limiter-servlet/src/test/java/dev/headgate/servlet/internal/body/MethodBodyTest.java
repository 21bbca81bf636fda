package dev.headgate.servlet.internal.body;

import static dev.headgate.servlet.internal.body.Echo.FORM;
import static dev.headgate.servlet.internal.body.Echo.JSON;
import static dev.headgate.servlet.internal.body.Echo.chunked;
import static dev.headgate.servlet.internal.body.Echo.textOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.RateLimited;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import dev.headgate.servlet.Woven;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(Container.EVERY)
class MethodBodyTest {
    private static final String RULES = """
            http: { max-body: 1KiB }
            policies:
              models: { key: "json:model", limit: 1/h }
              users: { key: "form:user", limit: 1/h }
            """;

    @RegisterExtension
    final Site site = new Site();

    static final class Service {
        @RateLimited(policy = "models")
        void chat() {}

        @RateLimited(policy = "users")
        void logIn() {}

        @RateLimited(limit = 1, window = "1h", key = "json:model")
        void own() {}
    }

    public static final class Chat extends HttpServlet {
        @Override
        @RateLimited(limit = 1, window = "1h", key = "json:model")
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            Echo.send(response, request.getInputStream().readAllBytes());
        }
    }

    /** Calls the method after reading so many bytes of the body. */
    private void serve(String method, String rules) throws Exception {
        site.on("/*", (request, response) -> {
                    ByteArrayOutputStream body = new ByteArrayOutputStream();
                    body.write(request.getInputStream()
                            .readNBytes(Integer.parseInt(request.getPathInfo().substring(1))));
                    Woven.call(new Service(), method);
                    request.getInputStream().transferTo(body);
                    Echo.send(response, body.toByteArray());
                })
                .start(rules);
    }

    @Test
    void aMethodReadsTheBodyHoweverMuchOfItTheApplicationHasRead() throws Exception {
        serve("chat", RULES);
        for (int before : List.of(0, 5, 999)) {
            String body = "{\"model\":\"m" + before + "\"}";
            assertThat(textOf(site.post("/" + before, JSON, body))).isEqualTo(body);
            assertThat(chunked(site, "/" + before, JSON, body, "stream").status())
                    .isEqualTo(429);
        }
        assertThat(chunked(site, "/9999", JSON, " ".repeat(2000) + "{}", "stream")
                        .status())
                .isEqualTo(413);
    }

    @Test
    void aMethodReadsAFormThatTheApplicationReadAsAStream() throws Exception {
        serve("logIn", RULES);
        assertThat(Stream.of("ann", "bob", "ann")
                        .map(user -> site.post("/999", FORM, "user=" + user).status()))
                .containsExactly(200, 200, 429);
    }

    @Test
    void requestsThatNoMethodLimitsAreReadAsBefore() throws Exception {
        site.on("/*", new Echo()).start(RULES);
        String large = "x".repeat(100_000);
        for (String read : List.of("stream", "reader", "context", "listener")) {
            assertThat(textOf(chunked(site, "/", JSON, large, read))).as(read).isEqualTo(large);
            assertThat(textOf(site.post("/", JSON, "small", "Read: " + read)))
                    .as(read)
                    .isEqualTo("small");
        }
        assertThat(textOf(site.post("/", FORM, "a=1", "Read: parameters"))).isEqualTo("a=1[1]1");
    }

    @Test
    void aMethodThatStartUpCouldNotSeeAsksForOneRetry() throws Exception {
        serve("own", "policies: {}");
        Reply first = site.post("/999", JSON, "{\"model\":\"a\"}");
        assertThat(first.status()).isEqualTo(503);
        assertThat(first.header("Retry-After")).isEqualTo("1");
        assertThat(Stream.of("a", "b", "a")
                        .map(model -> site.post("/999", JSON, "{\"model\":\"" + model + "\"}")
                                .status()))
                .containsExactly(200, 200, 429);
    }

    @Test
    void theAnnotationOfAServletReadsTheBody() throws Exception {
        site.servlet("/chat", new Chat()).start("policies: {}");
        String body = "{\"model\":\"a\"}";
        assertThat(textOf(chunked(site, "/chat", JSON, body, "stream"))).isEqualTo(body);
        assertThat(site.post("/chat", JSON, body).status()).isEqualTo(429);
        assertThat(site.post("/chat", JSON, "{\"model\":\"b\"}").status()).isEqualTo(200);
    }
}
