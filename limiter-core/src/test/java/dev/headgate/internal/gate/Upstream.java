package dev.headgate.internal.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** An HTTP server on the loopback address, which answers as a test tells it to. */
public final class Upstream implements AutoCloseable {
    public interface Answer {
        void write(HttpExchange exchange, int number) throws IOException, InterruptedException;
    }

    final AtomicInteger requests = new AtomicInteger();
    public volatile Answer answer = (exchange, number) -> reply(exchange, 200, "ok");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    public Upstream() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 256);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                answer.write(exchange, requests.incrementAndGet());
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }

    public static void reply(HttpExchange exchange, int status, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    public HttpRequest request() {
        return HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/"))
                .build();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
