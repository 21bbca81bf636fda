package dev.headgate.servlet.internal.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;

/** Answers with the request's body, read in the way that the header {@code Read} names. */
final class Echo implements Site.Handler {
    static final String JSON = "application/json";
    static final String FORM = "application/x-www-form-urlencoded";

    static String textOf(Reply reply) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return new String(reply.body().getBytes(ISO_8859_1), UTF_8);
    }

    /** Sends one chunk, which does not end the body. */
    static void chunk(Socket socket, String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        socket.getOutputStream().write((Integer.toHexString(bytes.length) + "\r\n" + text + "\r\n").getBytes(UTF_8));
    }

    static Reply chunked(Site site, String path, String type, String body, String read) throws IOException {
        try (Socket socket =
                site.open("POST " + path, "Content-Type: " + type, "Transfer-Encoding: chunked", "Read: " + read)) {
            if (!body.isEmpty()) {
                chunk(socket, body);
            }
            chunk(socket, "");
            return Reply.read(socket);
        }
    }

    @Override
    public void handle(HttpServletRequest request, HttpServletResponse response) throws Exception {
        switch (Objects.requireNonNullElse(request.getHeader("Read"), "stream")) {
            case "stream" -> send(response, request.getInputStream().readAllBytes());
            case "reader" ->
                send(
                        response,
                        request.getReader()
                                .lines()
                                .collect(Collectors.joining("\n"))
                                .getBytes(UTF_8));
            case "parameters" ->
                send(
                        response,
                        Collections.list(request.getParameterNames()).stream()
                                .sorted()
                                .map(name -> name + "=" + request.getParameter(name)
                                        + List.of(request.getParameterValues(name))
                                        + request.getParameterMap().get(name).length)
                                .collect(Collectors.joining(" "))
                                .getBytes(UTF_8));
            case "context" -> {
                AsyncContext async = request.startAsync();
                send(response, async.getRequest().getInputStream().readAllBytes());
                async.complete();
            }
            case "listener" -> listen(request.startAsync(), request.getInputStream(), Runnable::run);
            case "listener-on-another-thread" ->
                listen(request.startAsync(), request.getInputStream(), ForkJoinPool.commonPool());
            default -> throw new IllegalArgumentException();
        }
    }

    private static void listen(AsyncContext async, ServletInputStream input, Executor executor) {
        ByteArrayOutputStream read = new ByteArrayOutputStream();
        input.setReadListener(new ReadListener() {
            @Override
            public void onDataAvailable() {
                executor.execute(this::drain);
            }

            private synchronized void drain() {
                byte[] buffer = new byte[1000];
                try {
                    for (int count = 0; count >= 0 && input.isReady(); ) {
                        count = input.read(buffer);
                        read.write(buffer, 0, Math.max(0, count));
                    }
                } catch (IOException e) {
                    onError(e);
                }
            }

            @Override
            public synchronized void onAllDataRead() throws IOException {
                send((HttpServletResponse) async.getResponse(), read.toByteArray());
                async.complete();
            }

            @Override
            public void onError(Throwable thrown) {
                async.complete();
            }
        });
    }

    static void send(HttpServletResponse response, byte[] body) throws IOException {
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
