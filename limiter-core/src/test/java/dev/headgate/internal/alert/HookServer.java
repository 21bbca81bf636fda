package dev.headgate.internal.alert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.headgate.Webhook;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** A webhook's receiver on loopback. It gives the answers that it was told to, and then one that every format accepts. */
final class HookServer implements AutoCloseable {
    static final String TOKEN = "t0ps3cret";

    record Post(String method, URI uri, Headers headers, String body) {
        Object at(String... path) {
            Object value = new Load(LoadSettings.builder().build()).loadFromString(body);
            for (String name : path) {
                value = ((Map<?, ?>) value).get(name);
            }
            return value;
        }
    }

    final BlockingQueue<Post> posts = new LinkedBlockingQueue<>();
    private final Queue<HttpHandler> answers = new ConcurrentLinkedQueue<>();
    private final Semaphore held = new Semaphore(0);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    HookServer() {
        try {
            server =
                    HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                HttpHandler answer = answers.poll();
                String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                posts.add(new Post(
                        exchange.getRequestMethod(), exchange.getRequestURI(), exchange.getRequestHeaders(), body));
                (answer == null ? (HttpHandler) HookServer::accept : answer).handle(exchange);
            }
        });
        server.start();
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/hook?key=" + TOKEN);
    }

    Webhook hook(Webhook.Format format) {
        return Webhook.to(url()).withFormat(format);
    }

    HookServer then(HttpHandler answer) {
        answers.add(answer);
        return this;
    }

    HookServer then(int status, String body) {
        return then(exchange -> send(exchange, status, body));
    }

    HookServer then(int status, String header, String value) {
        return then(exchange -> {
            exchange.getResponseHeaders().add(header, value);
            send(exchange, status, "");
        });
    }

    /** Answers only after {@link #release()}. */
    HookServer thenHold() {
        return then(exchange -> {
            held.acquireUninterruptibly();
            accept(exchange);
        });
    }

    void release() {
        held.release(100);
    }

    Post next() throws InterruptedException {
        Post post = posts.poll(30, TimeUnit.SECONDS);
        assertThat(post).as("a post").isNotNull();
        return post;
    }

    private static void accept(HttpExchange exchange) throws IOException {
        send(exchange, 200, "{\"errcode\":0,\"errmsg\":\"ok\",\"code\":0,\"data\":{}}");
    }

    private static void send(HttpExchange exchange, int status, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        exchange.getResponseHeaders().add("Connection", "close");
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    @Override
    public void close() {
        release();
        server.stop(0);
        threads.shutdownNow();
    }
}
