package dev.headgate.servlet.internal.body;

import static dev.headgate.servlet.internal.body.Echo.FORM;
import static dev.headgate.servlet.internal.body.Echo.JSON;
import static dev.headgate.servlet.internal.body.Echo.chunk;
import static dev.headgate.servlet.internal.body.Echo.textOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Call;
import dev.headgate.JoinedKey;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(Container.EVERY)
class UploadTest {
    private static final long ROOM = 1 << 20;
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    @RegisterExtension
    final Site site = new Site().on("/*", new Echo());

    private final AtomicLong free = new AtomicLong(ROOM);
    private final AtomicInteger suspended = new AtomicInteger();

    private Limiter start(Duration deadline, Policy.Builder... policies) throws Exception {
        LimiterBuilder builder = Limiter.builder().timeSource(site.time).resolver("tenant", caller -> TENANT.get());
        Stream.of(policies).map(Policy.Builder::build).forEach(builder::policy);
        Limiter limiter = site.closeLater(builder.build());
        site.filter((request, response, chain) -> {
                    request.getServletContext()
                            .setAttribute(Upload.Bounds.ATTRIBUTE, new Upload.Bounds(deadline, free));
                    boolean first = request.getDispatcherType() == DispatcherType.REQUEST;
                    TENANT.set(first ? ((HttpServletRequest) request).getHeader("Tenant") : null);
                    try {
                        chain.doFilter(request, response);
                    } finally {
                        TENANT.remove();
                        suspended.addAndGet(first ? 1 : 0);
                    }
                })
                .filter(new RateLimitFilter(limiter))
                .start();
        return limiter;
    }

    private Limiter start(Policy.Builder... policies) throws Exception {
        return start(Duration.ofMinutes(1), policies);
    }

    private static Policy.Builder chat(String limit) {
        return Policy.named("chat").match("/chat").key("json:model").limit(limit);
    }

    /** Sends a body's first byte, and returns once the request has left its thread. */
    private Socket begin(String path, String type, String body, String... headers) throws IOException {
        int before = suspended.get();
        Socket socket = site.closeLater(site.open(
                "POST " + path,
                Stream.concat(
                                Stream.of("Content-Type: " + type, "Content-Length: " + body.length()),
                                Stream.of(headers))
                        .toArray(String[]::new)));
        socket.getOutputStream().write(body.charAt(0));
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(() -> suspended.get() > before);
        return socket;
    }

    private static Reply finish(Socket socket, String body) throws IOException {
        socket.getOutputStream().write(body.substring(1).getBytes(UTF_8));
        return Reply.read(socket);
    }

    @Test
    void slowUploadsHoldNoThread() throws Exception {
        start(chat("30/h"));
        String body = "{\"model\":\"large\"}";
        List<Socket> slow = new ArrayList<>();
        for (int i = 0; i < 2 * Container.THREADS; i++) {
            slow.add(begin(
                    "/chat",
                    JSON,
                    body,
                    "Read: " + List.of("stream", "reader", "listener").get(i % 3)));
        }
        assertThat(site.status("/other")).isEqualTo(200);
        for (Socket socket : slow.subList(0, 30)) {
            assertThat(textOf(finish(socket, body))).isEqualTo(body);
        }
        assertThat(finish(slow.get(30), body).status()).isEqualTo(429);
        slow.get(31).close();
        await().untilAsserted(() -> assertThat(free).hasValue(ROOM));
    }

    @Test
    void whatCameFromTheThreadIsStillKnownWhenTheBodyHasArrived() throws Exception {
        Limiter limiter = start(
                Policy.named("login")
                        .match("/login/{realm}")
                        .key("tenant + path:realm + form:user")
                        .limit("5/h"),
                Policy.named("tenant").match("/**").key("tenant").limit("5/h"));
        Reply reply = finish(begin("/login/eu?q=1", FORM, "user=ann", "Tenant: acme", "Read: parameters"), "user=ann");
        assertThat(textOf(reply)).isEqualTo("q=1[1]1 user=ann[ann]1");
        assertThat(limiter.usage(
                        Call.to("login", JoinedKey.of("acme", "eu", "ann")).and("tenant", "acme")))
                .extracting(Usage::used)
                .containsExactly(1L, 1L);
    }

    @Test
    void aConditionOnTheBodyDecidesWhatIsReplaced() throws Exception {
        start(
                chat("1/h"),
                Policy.named("small")
                        .match("/chat")
                        .when("json:model = small")
                        .replaces("chat")
                        .limit("9/h"));
        List<Integer> statuses = new ArrayList<>();
        for (String model : List.of("small", "small", "large", "large")) {
            String body = "{\"model\":\"" + model + "\"}";
            statuses.add(finish(begin("/chat", JSON, body), body).status());
        }
        assertThat(statuses).containsExactly(200, 200, 200, 429);
    }

    @Test
    void aRequestWaitsForItsBodyAndThenForItsTurn() throws Exception {
        Limiter limiter = start(chat("1/s").queue(1, Duration.ofSeconds(5)));
        String body = "{\"model\":\"large\"}";
        assertThat(site.post("/chat", JSON, body).status()).isEqualTo(200);
        Socket socket = begin("/chat", JSON, body);
        socket.getOutputStream().write(body.substring(1).getBytes(UTF_8));
        await().until(() -> Console.of(limiter).queued().getOrDefault("chat", 0) == 1);
        site.time.advance(Duration.ofSeconds(1));
        assertThat(textOf(Reply.read(socket))).isEqualTo(body);
    }

    @Test
    void aBodyThatNeverEndsIsAnsweredAtItsDeadline() throws Exception {
        start(Duration.ofMillis(50), chat("1/h"));
        Socket socket = begin("/chat", JSON, "{}");
        assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8)).isEqualTo("HTTP/1.1 408");
        assertThat(free).hasValue(ROOM);
    }

    @Test
    void uploadsShareABoundOnMemory() throws Exception {
        free.set(100);
        start(chat("1/h"));
        try (Socket socket = site.open("POST /chat", "Transfer-Encoding: chunked")) {
            chunk(socket, "{");
            assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 503");
        }
        assertThat(free).hasValue(100);
    }

    @Test
    void aRequestThatCannotBeSuspendedIsReadOnItsThread() throws Exception {
        site.filter(
                        new RateLimitFilter(site.closeLater(
                                Limiter.builder().policy(chat("1/h").build()).build())),
                        Map.of("suspend", "never"))
                .start();
        String body = "{\"model\":\"large\"}";
        assertThat(textOf(Echo.chunked(site, "/chat", JSON, body, "listener"))).isEqualTo(body);
        assertThat(Echo.chunked(site, "/chat", JSON, body, "stream").status()).isEqualTo(429);
    }

    @Test
    void anUploadThatBreaksOffTouchesNoOtherResponse() throws Exception {
        start(chat("1/h"));
        for (int i = 0; i < 150; i++) {
            try (Socket socket = begin("/chat", JSON, "{}")) {
                socket.setSoLinger(i % 2 == 0, 0);
            }
            assertThat(textOf(site.post("/other", JSON, "{}"))).isEqualTo("{}");
            int sent = 2 * (i + 1);
            await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(() -> suspended.get() == sent);
        }
        await().untilAsserted(() -> assertThat(free).hasValue(ROOM));
    }

    @Test
    void anUploadThatBreaksOffResetsNothing() throws Exception {
        Limiter limiter = site.limiter("""
            policies:
              account: { match: POST /login, key: "form:user", limit: 5/h, count-only: 401, reset-on: 2xx }
              later: { match: POST /login, key: "json:x", limit: 9/h }
            """);
        site.on("/login", (request, response) -> response.setStatus(401))
                .filter((request, response, chain) -> {
                    chain.doFilter(request, response);
                    suspended.incrementAndGet();
                })
                .filter(new RateLimitFilter(limiter), Map.of("before-authentication", "true"))
                .filter(new RateLimitFilter(limiter))
                .start();
        limiter.tryAcquire("account", "ann").finish(401);
        try (Socket socket = begin("/login?user=ann", JSON, "{}")) {
            socket.setSoLinger(true, 0);
        }
        await().until(() -> limiter.usage("account", "ann").get(0).reserved() == 0);
        assertThat(limiter.usage("account", "ann").get(0).used()).isEqualTo(1);
    }

    @Test
    void aFilterThatIsLeftOutAfterALateBodyIsNamedAndThenNeverLeftOut() throws Exception {
        try (LogCapture log = new LogCapture()) {
            site.firstDispatchFilter("/*", true, (request, response, chain) -> {
                        TENANT.set("acme");
                        try {
                            chain.doFilter(request, response);
                        } finally {
                            TENANT.remove();
                            suspended.incrementAndGet();
                        }
                    })
                    .on(
                            "/chat",
                            (request, response) -> Echo.send(
                                    response, String.valueOf(TENANT.get()).getBytes(UTF_8)))
                    .start("policies: { chat: { match: /chat, key: 'json:model', limit: 9/h } }");
            // Jetty maps a filter that supports async for that dispatch too.
            boolean leftOut = !Container.name().startsWith("jetty");
            assertThat(textOf(finish(begin("/chat", JSON, "{}"), "{}"))).isEqualTo(leftOut ? "null" : "acme");
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("without the filters [filter-0]"))
                    .hasSize(leftOut ? 1 : 0);
            assertThat(textOf(Echo.chunked(site, "/chat", JSON, "{}", "stream")))
                    .isEqualTo("acme");
        }
    }
}
