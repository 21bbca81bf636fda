package dev.headgate.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.observe.Console;
import dev.headgate.testing.Docs;
import dev.headgate.testing.LogCapture;
import jakarta.servlet.DispatcherType;
import jakarta.websocket.HandshakeResponse;
import jakarta.websocket.OnClose;
import jakarta.websocket.Session;
import jakarta.websocket.server.HandshakeRequest;
import jakarta.websocket.server.ServerEndpoint;
import jakarta.websocket.server.ServerEndpointConfig;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.eclipse.jetty.ee10.webapp.WebAppContext;
import org.eclipse.jetty.ee10.websocket.jakarta.server.config.JakartaWebSocketServletContainerInitializer;
import org.eclipse.jetty.ee10.websocket.servlet.WebSocketUpgradeFilter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Jakarta endpoints on Jetty. The starter's tests have one on Tomcat. */
public class WebSocketTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @RegisterExtension
    final Site site = new Site();

    private final LogCapture log = site.closeLater(new LogCapture());
    private final Deque<WebSocket> sockets = new ArrayDeque<>();
    private Limiter limiter;

    @TempDir
    Path webapp;

    @ServerEndpoint(value = "/chat", configurator = Chat.KeepPermit.class)
    public static class Chat {
        public static class KeepPermit extends ServerEndpointConfig.Configurator {
            @Override
            public void modifyHandshake(
                    ServerEndpointConfig config, HandshakeRequest request, HandshakeResponse response) {
                config.getUserProperties().put("permit", RateLimitFilter.keepPermit());
            }
        }

        @OnClose
        public void closed(Session session) {
            ((Permit) session.getUserProperties().get("permit")).close();
        }
    }

    @ServerEndpoint("/forgetful")
    public static class Forgetful {}

    private void start(String limit, boolean declaresJettysFilter) throws Exception {
        limiter = site.limiter("policies: { sockets: { match: /**, key: 'header:User', limit: " + limit + " } }");
        String declared =
                declaresJettysFilter ? Docs.blocks("docs/websockets.md", "xml").get(0) : "";
        Files.writeString(
                Files.createDirectory(webapp.resolve("WEB-INF")).resolve("web.xml"),
                "<web-app version='6.0'>" + declared + "</web-app>");
        WebAppContext context = new WebAppContext();
        context.setBaseResourceAsPath(webapp);
        context.setThrowUnavailableOnStartupException(true);
        context.addFilter(new RateLimitFilter(limiter), "/*", EnumSet.allOf(DispatcherType.class));
        JakartaWebSocketServletContainerInitializer.configure(context, (application, endpoints) -> {
            endpoints.addEndpoint(Chat.class);
            endpoints.addEndpoint(Forgetful.class);
        });
        site.use(new JettyContainer.Ee10().run("", context));
        site.closeLater(() -> sockets.forEach(WebSocket::abort));
    }

    /** The status of the handshake. */
    private int open(String path, String user) {
        try {
            sockets.add(HTTP.newWebSocketBuilder()
                    .header("User", user)
                    .buildAsync(URI.create(site.url(path).replace("http:", "ws:")), new WebSocket.Listener() {})
                    .join());
            return 101;
        } catch (CompletionException e) {
            return ((WebSocketHandshakeException) e.getCause()).getResponse().statusCode();
        }
    }

    private void awaitSlots(int held) {
        await().until(() -> Console.of(limiter).inFlight().getOrDefault("sockets", 0) == held);
    }

    @Test
    void aUserHasTwoSockets() throws Exception {
        start("2 concurrent", true);

        assertThat(Stream.of("ann", "ann", "ann", "bob").map(user -> open("/chat", user)))
                .containsExactly(101, 101, 429, 101);
        sockets.remove().sendClose(WebSocket.NORMAL_CLOSURE, "").join();
        awaitSlots(2);
        sockets.remove().abort();
        awaitSlots(1);
        assertThat(Stream.of("ann", "ann", "ann").map(user -> open("/chat", user)))
                .containsExactly(101, 101, 429);
        assertThat(log.lines()).noneMatch(line -> line.contains("WebSocket handshake") || line.contains("comes first"));
    }

    @Test
    void aHandshakeThatFreesItsSlotIsLoggedOnce() throws Exception {
        start("1 concurrent", true);

        for (int i = 0; i < 2; i++) {
            assertThat(open("/forgetful", "ann")).isEqualTo(101);
            awaitSlots(0);
        }
        assertThat(log.lines())
                .filteredOn(line -> line.startsWith("WARN"))
                .singleElement()
                .asString()
                .contains("101", "keepPermit");
    }

    @Test
    void startUpSaysThatJettysFilterComesFirst() throws Exception {
        start("0 concurrent", false);

        assertThat(log.lines())
                .filteredOn(line -> line.startsWith("WARN"))
                .singleElement()
                .asString()
                .contains("[sockets]", WebSocketUpgradeFilter.class.getName(), "declare that filter yourself");
        assertThat(open("/forgetful", "ann")).isEqualTo(101);
    }

    @Test
    void aRateLimitIsNotWarnedOf() throws Exception {
        start("1/h", false);

        assertThat(log.lines()).noneMatch(line -> line.startsWith("WARN"));
    }
}
