package dev.headgate.servlet.internal.response;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.RateLimitExceededException;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients that write all of a body before they read, on connections that they mean to keep. */
@Tag(Container.EVERY)
@Tag("slow")
@Timeout(value = 40, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RefusedBodyTest {
    private static final int LARGE = 16 << 20;
    private static final int AT_ONCE = 2 * Container.THREADS;
    private static final Duration LONG = Duration.ofMinutes(5);
    private static final String RULES = """
            policies:
              api: { match: /api, limit: 1/h }
              cost: { match: /cost, limit: 10 tokens/h, cost: { tokens: 'query:n' } }
              slots: { match: /late/**, limit: 1 concurrent }
              queued: { match: /queued, limit: 1 concurrent, queue: { size: 5, max-wait: 5s } }
              method: { limit: 1/h }""";

    @RegisterExtension
    final Site site = new Site();

    private BodyDiscards discards;

    private void start() throws Exception {
        site.filter(new RateLimitFilter(site.limiter(RULES)));
        start(new Discard.Bounds(2L * LARGE, LONG, LONG));
    }

    /** Starts the site with these bounds in place of the usual ones, and uses up {@code /api}. */
    private void start(Discard.Bounds bounds) throws Exception {
        discards = new BodyDiscards(bounds, AT_ONCE);
        site.filter(new Filter() {
                    @Override
                    public void init(FilterConfig config) {
                        config.getServletContext().setAttribute(BodyDiscards.ATTRIBUTE, discards);
                    }

                    @Override
                    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                            throws IOException, ServletException {
                        chain.doFilter(request, response);
                    }
                })
                .start();
        assertThat(site.status("/api")).isEqualTo(200);
    }

    private Socket post(String path, String... headers) throws IOException {
        Socket socket = site.closeLater(new Socket(
                InetAddress.getLoopbackAddress(), URI.create(site.url("/")).getPort()));
        socket.setSoTimeout(20_000);
        write(socket, "POST " + path + " HTTP/1.1\r\nHost: localhost\r\n" + String.join("\r\n", headers) + "\r\n\r\n");
        return socket;
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    private static void send(Socket socket, int bytes) throws IOException {
        OutputStream out = socket.getOutputStream();
        byte[] block = new byte[1 << 16];
        for (int left = bytes; left > 0; left -= block.length) {
            out.write(block, 0, Math.min(left, block.length));
        }
    }

    /** Reads one response by its length, and leaves the connection open. */
    private static Reply reply(Socket socket) throws IOException {
        InputStream in = socket.getInputStream();
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException(head.toString());
            }
            head.append((char) next);
        }
        List<String> lines = head.toString().strip().lines().toList();
        int status = Integer.parseInt(lines.get(0).substring(9, 12));
        Reply bare = new Reply(status, lines.subList(1, lines.size()), "");
        int length = status == 100 ? 0 : Integer.parseInt(bare.header("Content-Length"));
        return new Reply(status, bare.headerLines(), new String(in.readNBytes(length), ISO_8859_1));
    }

    private Reply upload(String path) throws IOException {
        Socket socket = post(path, "Content-Length: " + LARGE);
        send(socket, LARGE);
        return reply(socket);
    }

    private void awaitDiscarding(int bodies) {
        await().pollInterval(Duration.ofMillis(10)).until(discards::room, room -> room == AT_ONCE - bodies);
    }

    @Test
    void aLargeUploadGetsItsRefusalWithTheUsualBounds() throws Exception {
        site.start(RULES).status("/api");

        Socket socket = post("/api", "Content-Length: " + LARGE);
        send(socket, LARGE);
        Reply refused = reply(socket);
        assertThat(refused.json()).containsEntry("status", 429L);
        if (Container.name().startsWith("tomcat")) {
            assertThat(refused.header("Connection"))
                    .as("past its maxSwallowSize")
                    .isEqualTo("close");
            socket = post("/api", "Transfer-Encoding: chunked");
        } else {
            write(socket, "POST /api HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n");
        }
        write(socket, Integer.toHexString(LARGE) + "\r\n");
        send(socket, LARGE);
        write(socket, "\r\n0\r\n\r\n");
        assertThat(reply(socket).status()).as("chunked").isEqualTo(429);

        assertThat(upload("/cost?n=x").status()).isEqualTo(400);
        try (Socket closing = site.open("POST /api", "Content-Length: " + LARGE)) {
            send(closing, LARGE);
            assertThat(Reply.read(closing).status())
                    .as("with Connection: close")
                    .isEqualTo(429);
        }
    }

    @Test
    void smallBodiesLeaveTheConnectionInUse() throws Exception {
        start();

        Socket socket = post("/api", "Content-Length: 0");
        for (int i = 0; i < 50; i++) {
            assertThat(reply(socket).status()).isEqualTo(429);
            write(socket, "POST /api HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}");
        }
        assertThat(reply(socket).status()).isEqualTo(429);
    }

    @Test
    void onlyABodyThatCouldDoHarmMakesItsRequestAsynchronous() throws Exception {
        List<Boolean> async = new CopyOnWriteArrayList<>();
        site.firstDispatchFilter("/api", true, (request, response, chain) -> {
            chain.doFilter(request, response);
            async.add(request.isAsyncStarted());
        });
        start();

        for (int length : new int[] {2, 65_536, 65_537}) {
            await().until(() -> !async.isEmpty());
            async.clear();
            assertThat(reply(post("/api", "Content-Length: " + length)).status())
                    .isEqualTo(429);
            await().untilAsserted(() -> assertThat(async).as("%d bytes", length).containsExactly(length > 65_536));
        }
    }

    @Test
    void aRefusalThatAnEarlierFilterHoldsBackStaysSynchronousAndTheLogSaysSoOnce() throws Exception {
        List<Boolean> async = new CopyOnWriteArrayList<>();
        site.firstDispatchFilter("/api", true, (request, response, chain) -> {
            BufferedResponse held = new BufferedResponse((HttpServletResponse) response);
            chain.doFilter(request, held);
            async.add(request.isAsyncStarted());
            response.setContentLength(held.bytes().length);
            response.getOutputStream().write(held.bytes());
            response.flushBuffer();
        });
        start();

        try (LogCapture log = new LogCapture()) {
            for (int i = 0; i < 2; i++) {
                try (Socket socket = post("/api", "Content-Length: " + LARGE)) {
                    assertThat(reply(socket).json()).containsEntry("status", 429L);
                }
            }
            assertThat(async).containsExactly(false, false, false);
            assertThat(log.lines()).singleElement().asString().contains("buffers the response");
        }
    }

    @Test
    void anUploadGetsThe503OfAnOutage() throws Exception {
        RedisServer redis = site.closeLater(RedisServer.start());
        site.start("redis: { url: '" + redis.url() + "' }\n"
                + "policies: { api: { match: /api, limit: { allow: 5/h, exact: true }, on-outage: deny } }");
        redis.kill();

        assertThat(upload("/api").status()).isEqualTo(503);
    }

    @Test
    void aForwardsRefusalReachesAnUploadToo() throws Exception {
        site.on(
                "/old",
                (request, response) -> request.getRequestDispatcher("/api").forward(request, response));
        start();

        assertThat(upload("/old").status()).isEqualTo(429);
        awaitDiscarding(0);
    }

    @Test
    void aWriterMayStillLeaveTheBodyToTheContainer() throws Exception {
        site.filter(new RateLimitFilter(site.limiter(RULES), (request, response, refused) -> response.sendError(429)));
        start(new Discard.Bounds(LARGE, LONG, LONG));

        try (Socket socket = site.open("POST /api", "Transfer-Encoding: chunked")) {
            write(socket, "2\r\n{}\r\n0\r\n\r\n");
            assertThat(Reply.read(socket)).returns(429, Reply::status).returns("served", Reply::body);
        }
    }

    @Test
    void theRefusalComesFirstAndOnlySoManyBodiesAreAwaitedOnNoThread() throws Exception {
        start();

        List<Socket> silent = new ArrayList<>();
        for (int i = 0; i < AT_ONCE; i++) {
            silent.add(post("/api", "Content-Length: " + LARGE));
            assertThat(reply(silent.get(i)).json()).containsEntry("status", 429L);
        }
        awaitDiscarding(AT_ONCE);
        try (Socket oneMore = post("/api", "Content-Length: " + LARGE)) {
            assertThat(reply(oneMore).status()).isEqualTo(429);
        }
        assertThat(site.status("/free")).isEqualTo(200);
        assertThat(discards.room()).isZero();

        for (Socket socket : silent) {
            socket.close();
        }
        awaitDiscarding(0);
    }

    @Test
    void aMethodsRefusalFreesTheSlotAndDropsWhatIsLeftOfTheBody() throws Exception {
        Limiter limiter = site.limiter(RULES);
        limiter.tryAcquire("method", "all");
        site.filter(new RateLimitFilter(
                        limiter,
                        (request, response, refused) -> response.getWriter().print("our own")))
                .on("/late/*", (request, response) -> {
                    switch (request.getPathInfo()) {
                        case "/stream" -> request.getInputStream().readNBytes(100);
                        case "/reader" -> request.getReader().read();
                        case "/async" -> request.startAsync();
                        default -> {
                            return;
                        }
                    }
                    throw new RateLimitExceededException(limiter.tryAcquire("method", "all"));
                });
        start(new Discard.Bounds(LARGE, LONG, LONG));

        for (String path : List.of("/late/stream", "/late/reader", "/late/async")) {
            Socket socket = post(path, "Content-Length: " + LARGE);
            send(socket, 20_000);
            assertThat(reply(socket).body()).as(path).isEqualTo("our own");
            awaitDiscarding(1);
            assertThat(site.status("/late/other")).as(path).isEqualTo(200);
            send(socket, LARGE - 20_000);
            awaitDiscarding(0);
        }
    }

    @Test
    void aRequestThatWaitedInVainHasItsBodyDropped() throws Exception {
        Limiter limiter = site.limiter(RULES);
        site.filter(new RateLimitFilter(limiter), Map.of("suspend", "always")).on("/queued", (request, response) -> {
            request.startAsync();
            response.setContentLength(0);
            response.flushBuffer();
        });
        start(new Discard.Bounds(LARGE, LONG, LONG));
        assertThat(reply(post("/queued", "Content-Length: 0")).status()).isEqualTo(200);

        Socket socket = post("/queued", "Content-Length: " + LARGE);
        await().pollInterval(Duration.ofMillis(20)).until(() -> {
            site.time.advance(Duration.ofSeconds(1));
            return discards.room() < AT_ONCE;
        });
        send(socket, LARGE);
        assertThat(reply(socket).status()).isEqualTo(429);
        awaitDiscarding(0);
    }

    @Test
    void noBodyIsAskedFor() throws Exception {
        start();

        Socket socket = post("/api", "Content-Length: " + LARGE, "Expect: 100-continue");
        if (Container.name().startsWith("tomcat")) {
            assertThat(reply(socket).status())
                    .as("Tomcat asks before any filter runs")
                    .isEqualTo(100);
            send(socket, LARGE);
        }
        assertThat(reply(socket).status()).isEqualTo(429);
        socket.shutdownOutput();
        assertThat(socket.getInputStream().readAllBytes()).isEmpty();
        awaitDiscarding(0);
    }

    @Test
    void aBodyIsDroppedOnlyUpToASize() throws Exception {
        site.filter(new RateLimitFilter(site.limiter(RULES)));
        start(new Discard.Bounds(100_000, LONG, LONG));

        assertThat(reply(post("/api", "Content-Length: 100001")).status()).isEqualTo(429);
        Socket chunked = post("/api", "Transfer-Encoding: chunked");
        assertThat(reply(chunked).status()).isEqualTo(429);
        awaitDiscarding(1);
        write(chunked, "fffff\r\n" + "x".repeat(100_001));
        awaitDiscarding(0);
    }

    @Test
    void aSilentClientIsGivenUp() throws Exception {
        site.filter(new RateLimitFilter(site.limiter(RULES)));
        start(new Discard.Bounds(LARGE, LONG, Duration.ofMillis(500)));

        post("/api", "Content-Length: 100000");
        awaitDiscarding(1);
        awaitDiscarding(0);
    }

    @Test
    void aClientThatKeepsSendingIsGivenUpInTheEnd() throws Exception {
        site.filter(new RateLimitFilter(site.limiter(RULES)));
        start(new Discard.Bounds(LARGE, Duration.ofMillis(500), LONG));

        Socket socket = post("/api", "Content-Length: 100000");
        awaitDiscarding(1);
        send(socket, 1);
        awaitDiscarding(0);
    }

    @Test
    void withoutAsyncTheBodyIsLeftToTheContainerAndTheLogSaysSoOnce() throws Exception {
        site.firstDispatchFilter("/*", false, (request, response, chain) -> chain.doFilter(request, response));
        start();

        try (LogCapture log = new LogCapture()) {
            for (int i = 0; i < 2; i++) {
                try (Socket socket = post("/api", "Content-Length: 100000")) {
                    assertThat(reply(socket).status()).isEqualTo(429);
                }
            }
            await().untilAsserted(() ->
                    assertThat(log.lines()).singleElement().asString().contains("async-supported"));
        }
    }
}
