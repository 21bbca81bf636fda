package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An upstream on the loopback address, which records its requests and gives a list of answers in turn. */
final class LoopbackApi implements AutoCloseable {
    interface Answer {
        void write(HttpExchange exchange) throws IOException, InterruptedException;
    }

    record Seen(Headers headers, String body) {}

    final List<Seen> seen = new CopyOnWriteArrayList<>();

    /** Lets an answer that is held back go on. */
    final CountDownLatch goOn = new CountDownLatch(1);

    /** Whether a client has closed a connection in the middle of an answer. */
    volatile boolean disconnected;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private volatile List<Answer> answers = List.of(status(200, "ok"));

    LoopbackApi() {
        try {
            server = HttpServer.create(new InetSocketAddress(loopback(), 0), 64);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            Answer answer = answers.get(Math.min(seen.size(), answers.size() - 1));
            seen.add(new Seen(exchange.getRequestHeaders(), body));
            answer.write(exchange);
            exchange.close();
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    /** The last is repeated. */
    void answers(Answer... inTurn) {
        answers = List.of(inTurn);
    }

    /** The headers are names and values in turn. */
    static Answer status(int status, String body, String... headers) {
        return exchange -> {
            for (int i = 0; i < headers.length; i += 2) {
                exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
            }
            byte[] bytes = body.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
            exchange.getResponseBody().write(bytes);
        };
    }

    Answer heldBack() {
        return exchange -> {
            goOn.await();
            status(200, "late").write(exchange);
        };
    }

    /** Sends the first part at once, and the second on {@link #goOn}. */
    Answer twoParts(int status, String first, String second) {
        return exchange -> {
            exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(first.getBytes(UTF_8));
            exchange.getResponseBody().flush();
            goOn.await();
            exchange.getResponseBody().write(second.getBytes(UTF_8));
        };
    }

    /** Sends the first part at once. From {@link #goOn}, it sends a line every few milliseconds for half a minute. */
    Answer unending(int status, String first) {
        return exchange -> {
            try {
                twoParts(status, first, "\n").write(exchange);
                OutputStream out = exchange.getResponseBody();
                for (int i = 0; i < 6_000; i++) {
                    out.write('\n');
                    out.flush();
                    Thread.sleep(5);
                }
            } catch (IOException e) {
                disconnected = true;
            }
        };
    }

    static InetAddress loopback() throws IOException {
        return InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
