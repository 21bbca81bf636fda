package dev.headgate.spring;

import static dev.headgate.internal.gate.AdaptedAttempt.MAX_ERROR_BYTES;

import dev.headgate.internal.gate.AdaptedAttempt;
import dev.headgate.internal.gate.BodyHold;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** A blocking client's response, which keeps its attempt's slots until its body has ended. */
final class HeldResponse implements ClientHttpResponse {
    private static final Logger LOG = LoggerFactory.getLogger(HeldResponse.class);

    private final ClientHttpResponse response;
    private final Body body;

    /** Null for an error whose body is all in memory. */
    private final @Nullable BodyHold hold;

    /** Gives the body as often as the client's own response would. */
    private interface Body {
        InputStream open() throws IOException;
    }

    private HeldResponse(ClientHttpResponse response, @Nullable BodyHold hold, Body body) {
        this.response = response;
        this.hold = hold;
        this.body = body;
    }

    static ClientHttpResponse of(ClientHttpResponse response, AdaptedAttempt attempt) throws IOException {
        try {
            int status = response.getStatusCode().value();
            if (attempt.answered(status, HeaderMaps.of(response.getHeaders()))) {
                return ofError(response, attempt);
            }
            boolean isEmpty = status == HttpStatus.NO_CONTENT.value()
                    || response.getHeaders().getContentLength() == 0;
            return isEmpty ? response : held(response, attempt, response::getBody);
        } catch (IOException | RuntimeException e) {
            closeBody(response);
            response.close();
            throw e;
        }
    }

    private static ClientHttpResponse ofError(ClientHttpResponse response, AdaptedAttempt attempt) throws IOException {
        InputStream rest;
        try {
            rest = response.getBody();
        } catch (IOException noBody) {
            // That is how HttpURLConnection reports an error that has none.
            return response;
        }
        attempt.whenStopped(() -> closeBodyElsewhere(response));
        byte[] start = rest.readNBytes(MAX_ERROR_BYTES + 1);
        attempt.errorBody(start);
        if (start.length > MAX_ERROR_BYTES) {
            InputStream whole = new SequenceInputStream(new ByteArrayInputStream(start), rest);
            return held(response, attempt, () -> whole);
        }
        return new HeldResponse(response, null, () -> new ByteArrayInputStream(start));
    }

    private static HeldResponse held(ClientHttpResponse response, AdaptedAttempt attempt, Body body) {
        BodyHold hold = attempt.holdForBody();
        hold.onDeadline(() -> closeBodyElsewhere(response));
        return new HeldResponse(response, hold, body);
    }

    /** Closing is what ends a read that is under way, but some clients' streams first wait for that read, or read on. */
    private static void closeBodyElsewhere(ClientHttpResponse response) {
        Thread closer = new Thread(() -> closeBody(response), "headgate-cut-off");
        closer.setDaemon(true);
        closer.start();
    }

    private static void closeBody(ClientHttpResponse response) {
        try {
            response.getBody().close();
        } catch (IOException | RuntimeException e) {
            LOG.debug("A body that nobody will read could not be closed", e);
        }
    }

    @Override
    public HttpStatusCode getStatusCode() throws IOException {
        return response.getStatusCode();
    }

    @Override
    public String getStatusText() throws IOException {
        return response.getStatusText();
    }

    @Override
    public HttpHeaders getHeaders() {
        return response.getHeaders();
    }

    @Override
    public InputStream getBody() throws IOException {
        return hold == null ? body.open() : new HeldStream(body.open(), hold);
    }

    /** Spring's own responses read their body to its end when they are closed, unless it has been closed first. */
    @Override
    public void close() {
        if (hold == null) {
            response.close();
            return;
        }
        try {
            if (hold.cutOff() != null) {
                closeBody(response);
            }
            response.close();
        } finally {
            hold.release();
        }
    }

    private static final class HeldStream extends InputStream {
        private final InputStream stream;
        private final BodyHold hold;

        HeldStream(InputStream stream, BodyHold hold) {
            this.stream = stream;
            this.hold = hold;
        }

        @Override
        public int read() throws IOException {
            return (int) hold.read(stream::read);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            return (int) hold.read(() -> stream.read(into, offset, length));
        }

        @Override
        public int available() throws IOException {
            return stream.available();
        }

        @Override
        public void close() throws IOException {
            try {
                stream.close();
            } finally {
                hold.release();
            }
        }
    }
}
