package dev.headgate.internal.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headgate.Webhook;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Makes one HTTP exchange at a time, within a deadline.
 *
 * <p>Java 17 cannot close an {@code HttpClient}, whose thread stays until the client is collected, so this uses {@link
 * HttpURLConnection}. That ignores interrupts and times only single reads, so each exchange has a thread of its own,
 * and the thread that waits for it cuts the connection.
 *
 * <p>Cutting and reading the body exclude each other. The JDK drains the rest of a cut body on a thread of its own, under
 * the stream's lock, so a read or a second cut that came in between would wait as long as the receiver cared to drip.
 */
final class WebhookClient {
    private static final int MAX_REPLY_BYTES = 2_048;

    private final int timeoutMillis;
    private volatile @Nullable Thread latest;

    WebhookClient(Duration timeout) {
        this.timeoutMillis = Math.toIntExact(timeout.toMillis());
    }

    WebhookReply send(Webhook.Format format, WebhookRequest request) throws InterruptedException {
        // A look-up in DNS cannot be cut short, and must not let threads pile up.
        awaitLatest(0);
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    URI.create(request.url().toASCIIString()).toURL().openConnection();
            FutureTask<WebhookReply> reply = new FutureTask<>(() -> exchange(connection, format, request));
            Thread thread = new Thread(null, reply, "headgate-webhook-io", 0, false);
            thread.setDaemon(true);
            latest = thread;
            thread.start();
            try {
                return reply.get(timeoutMillis, TimeUnit.MILLISECONDS);
            } finally {
                if (reply.cancel(true)) {
                    cut(connection);
                }
            }
        } catch (TimeoutException e) {
            return WebhookReply.unanswered("no answer in " + timeoutMillis + " ms");
        } catch (ExecutionException | IOException | RuntimeException e) {
            Throwable fault = Objects.requireNonNullElse(e.getCause(), e);
            return WebhookReply.unanswered(fault.getClass().getSimpleName());
        }
    }

    private WebhookReply exchange(HttpURLConnection connection, Webhook.Format format, WebhookRequest request)
            throws IOException {
        byte[] body = request.body().getBytes(UTF_8);
        connection.setConnectTimeout(timeoutMillis);
        connection.setReadTimeout(timeoutMillis);
        connection.setInstanceFollowRedirects(false);
        connection.setUseCaches(false);
        connection.setDoOutput(true);
        // Also keeps the JDK from sending the request again unasked.
        connection.setFixedLengthStreamingMode(body.length);
        connection.setRequestProperty("Content-Type", "application/json; charset=utf-8");
        connection.setRequestProperty("Accept", "*/*");
        connection.setRequestProperty("User-Agent", "Headgate");
        connection.setRequestProperty("Connection", "close");
        request.headers().forEach(connection::setRequestProperty);
        try {
            connection.connect();
            checkWanted();
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body);
            }
            int status = connection.getResponseCode();
            String retryAfter = connection.getHeaderField("Retry-After");
            return WebhookReply.of(
                    format, status, retryAfter, WebhookReply.needsBody(format) ? read(connection, status) : "");
        } catch (HttpRetryException wantsCredentials) {
            return WebhookReply.of(format, wantsCredentials.responseCode(), null, "");
        } finally {
            cut(connection);
        }
    }

    private synchronized void cut(HttpURLConnection connection) {
        connection.disconnect();
    }

    private synchronized int readSome(InputStream in, byte[] bytes, int offset) throws IOException {
        checkWanted();
        return in.read(bytes, offset, bytes.length - offset);
    }

    private String read(HttpURLConnection connection, int status) throws IOException {
        InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream();
        byte[] bytes = new byte[MAX_REPLY_BYTES];
        int length = 0;
        while (in != null && length < bytes.length) {
            int read = readSome(in, bytes, length);
            if (read < 0) {
                break;
            }
            length += read;
        }
        return new String(bytes, 0, length, UTF_8);
    }

    private static void checkWanted() throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new IOException("given up");
        }
    }

    private void awaitLatest(long millis) throws InterruptedException {
        Thread thread = latest;
        if (thread != null) {
            thread.join(millis);
        }
    }

    /** Waits for an exchange that was given up while it was connecting or amid a body, where it cannot be cut. */
    void close() {
        try {
            awaitLatest(timeoutMillis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
