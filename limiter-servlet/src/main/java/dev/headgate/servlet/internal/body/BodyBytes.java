package dev.headgate.servlet.internal.body;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.InvalidRequestException;
import dev.headgate.internal.text.ByteSizes;
import dev.headgate.servlet.internal.request.ContainerRequest;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that have been taken from a request's stream, by the limiter or for the application.
 *
 * <p>They are always the start of the body, and the stream holds the rest. It keeps at most one more than the limit,
 * which shows that the body is too large.
 */
final class BodyBytes {
    private static final int FIRST_CAPACITY = 4096;

    private final HttpServletRequest request;
    private final int max;
    private @Nullable ServletInputStream source;
    private byte[] buffer = {};
    private int size;
    private boolean ended;
    private boolean finishedBefore;
    private @Nullable IOException failure;

    BodyBytes(HttpServletRequest request, int max) {
        this.request = request;
        this.max = max;
    }

    /** @throws IllegalStateException if somebody has taken the request's reader */
    ServletInputStream source() throws IOException {
        if (source == null) {
            source = request.getInputStream();
            finishedBefore = request.getHeader("Transfer-Encoding") != null && source.isFinished();
        }
        return source;
    }

    /** False for the stream of an earlier filter's wrapper, which may not take a listener, and may be read many times. */
    boolean comeFromTheContainer() throws IOException {
        try {
            return source().equals(new ContainerRequest(request).unwrapped().getInputStream());
        } catch (IllegalStateException readerTaken) {
            return false;
        }
    }

    /** Reads once from the stream, which must have more and be within the limit. */
    void readMore() throws IOException {
        if (failure != null) {
            throw failure;
        }
        if (size == buffer.length) {
            // A length that is only declared must not cost memory.
            long declared = request.getContentLengthLong();
            long most = Math.min(max, declared >= size ? declared : max) + 1L;
            buffer = Arrays.copyOf(buffer, (int) Math.min(most, Math.max(FIRST_CAPACITY, 2L * size)));
        }
        try {
            int count = source().read(buffer, size, buffer.length - size);
            ended = count < 0;
            size += Math.max(0, count);
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    /** Blocks until the body has ended or passed the limit. */
    void readAll() throws IOException {
        while (wantMore()) {
            readMore();
        }
    }

    /** Takes what can be had at once, and says whether the rest can be read without a wait. */
    boolean readWhatHasCome() throws IOException {
        long declared = request.getContentLengthLong();
        // In a chunked body, what is available may be no more than a chunk's header.
        while (declared >= 0 && wantMore() && source().available() > 0) {
            readMore();
        }
        return !wantMore() || (declared >= 0 && size >= declared) || source().isFinished();
    }

    /** Of a stream that has ended with no byte: whether it had some that somebody else has read. */
    boolean wereUsedUp() {
        return finishedBefore || request.getContentLengthLong() > 0;
    }

    boolean wantMore() {
        return !ended && size <= max;
    }

    boolean isTooLarge() {
        return size > max || request.getContentLengthLong() > max;
    }

    InvalidRequestException tooLarge() {
        return API.invalidRequest(413, "The request's body is larger than " + ByteSizes.format(max) + ".");
    }

    static InvalidRequestException brokenOff() {
        return API.invalidRequest(400, "The request's body could not be read to its end.");
    }

    void end() {
        ended = true;
    }

    boolean ended() {
        return ended;
    }

    int size() {
        return size;
    }

    int capacity() {
        return buffer.length;
    }

    ByteBuffer from(int position) {
        return ByteBuffer.wrap(buffer, position, size - position);
    }
}
