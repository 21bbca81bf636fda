package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.Permit;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.testing.LogCapture;
import jakarta.websocket.HandshakeResponse;
import jakarta.websocket.OnClose;
import jakarta.websocket.Session;
import jakarta.websocket.server.HandshakeRequest;
import jakarta.websocket.server.ServerEndpoint;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.socket.TextMessage;
import org.springframework.web.socket.WebSocketHandler;
import org.springframework.web.socket.WebSocketSession;
import org.springframework.web.socket.config.annotation.EnableWebSocket;
import org.springframework.web.socket.config.annotation.EnableWebSocketMessageBroker;
import org.springframework.web.socket.config.annotation.StompEndpointRegistry;
import org.springframework.web.socket.config.annotation.WebSocketConfigurer;
import org.springframework.web.socket.config.annotation.WebSocketHandlerRegistry;
import org.springframework.web.socket.config.annotation.WebSocketMessageBrokerConfigurer;
import org.springframework.web.socket.handler.TextWebSocketHandler;
import org.springframework.web.socket.server.HandshakeFailureException;
import org.springframework.web.socket.server.standard.ServerEndpointExporter;
import org.springframework.web.socket.server.support.HttpSessionHandshakeInterceptor;

/** Two sockets a user, with real sockets on Tomcat. */
public class WebSocketsTest {
    private static RunningApp app;

    private final Deque<WebSocket> sockets = new ArrayDeque<>();
    private final BlockingQueue<String> received = new LinkedBlockingQueue<>();
    private final LogCapture log = new LogCapture();

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @EnableWebSocket
    @EnableWebSocketMessageBroker
    static class Sockets implements WebSocketConfigurer, WebSocketMessageBrokerConfigurer {
        @Override
        public void registerWebSocketHandlers(WebSocketHandlerRegistry registry) {
            registry.addHandler(new Echo(), "/sockets/plain");
            registry.addHandler(new Echo(), "/sockets/sockjs").withSockJS();
            registry.addHandler(new Echo(), "/sockets/declined").addInterceptors(new Declining());
            registry.addHandler(new Echo(), "/sockets/broken")
                    .setHandshakeHandler((request, response, handler, attributes) -> {
                        throw new HandshakeFailureException("expected");
                    });
            registry.addHandler(new Echo(), "/sockets/unopened")
                    .setHandshakeHandler((request, response, handler, attributes) -> {
                        response.setStatusCode(HttpStatus.SWITCHING_PROTOCOLS);
                        return true;
                    });
        }

        @Override
        public void registerStompEndpoints(StompEndpointRegistry registry) {
            registry.addEndpoint("/sockets/stomp");
            registry.addEndpoint("/sockets/stomp-sockjs").withSockJS();
        }

        @Bean
        ServerEndpointExporter endpoints() {
            ServerEndpointExporter exporter = new ServerEndpointExporter();
            exporter.setAnnotatedEndpointClasses(Jakarta.class);
            return exporter;
        }

        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.httpBasic(Customizer.withDefaults()).build();
        }

        @Bean
        UserDetailsService users() {
            return name -> User.withUsername(name).password("{noop}right").build();
        }
    }

    static class Echo extends TextWebSocketHandler {
        @Override
        protected void handleTextMessage(WebSocketSession session, TextMessage message) throws IOException {
            if (message.getPayload().equals("fail")) {
                throw new IllegalStateException("expected");
            }
            session.sendMessage(message);
        }
    }

    static class Declining extends HttpSessionHandshakeInterceptor {
        @Override
        public boolean beforeHandshake(
                ServerHttpRequest request,
                ServerHttpResponse response,
                WebSocketHandler handler,
                Map<String, Object> attributes) {
            return false;
        }
    }

    @ServerEndpoint(value = "/sockets/jakarta", configurator = Jakarta.KeepPermit.class)
    public static class Jakarta {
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

    @BeforeAll
    static void start() {
        app = new RunningApp(Sockets.class, "sockets.yaml");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @AfterEach
    void everySlotComesBackWithNoWarning() {
        log.close();
        sockets.forEach(WebSocket::abort);
        awaitSlots(0);
        assertThat(log.lines()).noneMatch(line -> line.startsWith("WARN"));
    }

    /** The status of the handshake. */
    private int open(String path, String user) {
        WebSocket.Listener listener = new WebSocket.Listener() {
            @Override
            public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
                received.add(text.toString());
                socket.request(1);
                return null;
            }
        };
        try {
            sockets.add(RunningApp.HTTP
                    .newWebSocketBuilder()
                    .header(
                            "Authorization",
                            "Basic " + Base64.getEncoder().encodeToString((user + ":right").getBytes(UTF_8)))
                    .subprotocols("v12.stomp")
                    .buildAsync(
                            app.uri(
                                    "ws",
                                    "/sockets/"
                                            + path.replace(
                                                    "SESSION", UUID.randomUUID().toString())),
                            listener)
                    .join());
            return 101;
        } catch (CompletionException e) {
            return ((WebSocketHandshakeException) e.getCause()).getResponse().statusCode();
        }
    }

    private static int slots() {
        return Console.of(app.bean(Limiter.class)).inFlight().getOrDefault("sockets", 0);
    }

    private static void awaitSlots(int held) {
        await().until(() -> slots() == held);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "plain",
                "stomp",
                "sockjs/websocket",
                "sockjs/0/SESSION/websocket",
                "stomp-sockjs/0/SESSION/websocket",
                "jakarta"
            })
    void aUserHasTwoSockets(String path) {
        assertThat(Stream.of("ann", "ann", "ann", "bob").map(user -> open(path, user)))
                .containsExactly(101, 101, 429, 101);

        sockets.remove().sendClose(WebSocket.NORMAL_CLOSURE, "").join();
        awaitSlots(2);
        sockets.remove().abort();
        awaitSlots(1);
        assertThat(Stream.of("ann", "ann", "ann").map(user -> open(path, user))).containsExactly(101, 101, 429);
    }

    @Test
    void anOpenSocketHoldsItsSlotUntilItsHandlerFails() throws Exception {
        open("plain", "ann");
        sockets.element().sendText("hello", true).join();
        assertThat(received.poll(10, TimeUnit.SECONDS)).isEqualTo("hello");

        app.bean(ManualTimeSource.class).advance(Duration.ofMinutes(1));
        assertThat(slots()).isOne();
        sockets.element().sendText("fail", true).join();
        awaitSlots(0);
    }

    @Test
    void stompStillAgreesOnItsProtocol() throws Exception {
        open("stomp", "ann");
        sockets.element().sendText("CONNECT\naccept-version:1.2\n\n\0", true).join();

        assertThat(sockets.element().getSubprotocol()).isEqualTo("v12.stomp");
        assertThat(received.poll(10, TimeUnit.SECONDS)).startsWith("CONNECTED").contains("user-name:ann");
    }

    @Test
    void requestsThatOpenNoSocketHoldNothing() {
        assertThat(open("declined", "ann")).isEqualTo(200);
        awaitSlots(0);
        assertThat(open("broken", "ann")).isEqualTo(500);
        awaitSlots(0);
        assertThat(app.send(app.request("/sockets/plain")).statusCode()).isEqualTo(400);
        awaitSlots(0);
        assertThat(app.send(app.request("/sockets/sockjs/info")).body()).contains("\"websocket\":true");
    }

    @Test
    void aSocketThatNeverOpensGivesItsSlotBack() {
        assertThat(open("unopened", "ann")).isEqualTo(101);
        assertThat(slots()).isOne();

        await().until(() -> {
            app.bean(ManualTimeSource.class).advance(Duration.ofSeconds(10));
            return slots() == 0;
        });
    }
}
