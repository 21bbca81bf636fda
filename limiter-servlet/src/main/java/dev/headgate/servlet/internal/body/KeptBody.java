package dev.headgate.servlet.internal.body;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.InvalidRequestException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A body that the limiter has begun to keep, with what has been made of it. */
final class KeptBody {
    /** More than any of the containers parses by default. */
    private static final int MAX_UNREAD_FORM_BYTES = 2 << 20;

    final BodyHeaders headers;
    final BodyBytes bytes;

    private final HttpServletRequest request;
    private boolean takenByLimiter;
    private @Nullable FormBody form;
    private @Nullable JsonBody json;

    KeptBody(HttpServletRequest request, BodyHeaders headers, int max) {
        this.request = request;
        this.headers = headers;
        this.bytes = new BodyBytes(request, max);
    }

    /** Whether the container can no longer give the application the body, or a form's fields. */
    boolean isTakenByLimiter() {
        return takenByLimiter;
    }

    /** Whether reading the body could block, and a listener could wait for it instead. */
    boolean isStillComing() {
        if (bytes.isTooLarge()) {
            return false;
        }
        try {
            takenByLimiter = true;
            return bytes.comeFromTheContainer() && !bytes.readWhatHasCome();
        } catch (IOException e) {
            return false;
        }
    }

    /** The fields that are still in the stream. If an earlier filter has had the container parse them, none are. */
    FormBody form() {
        if (form == null) {
            readAll();
            form = new FormBody(bytes.from(0), request.getCharacterEncoding());
        }
        return form;
    }

    /**
     * The fields that the limiter has read, if it could. A shadow policy passes on a form that it could not, which is then read
     * as a container would: in the application's charset, and up to a size of its own.
     */
    Map<String, List<String>> fieldsForApplication(@Nullable String charsetName) {
        try {
            return form().requireFields();
        } catch (InvalidRequestException unread) {
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            try {
                Channels.newChannel(whole).write(bytes.from(0));
                whole.write(bytes.ended() ? new byte[0] : bytes.source().readNBytes(MAX_UNREAD_FORM_BYTES));
                if (!bytes.ended() && bytes.source().read() >= 0) {
                    throw unread;
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return new FormBody(
                            ByteBuffer.wrap(whole.toByteArray()), Objects.requireNonNullElse(charsetName, "ISO-8859-1"))
                    .fields();
        }
    }

    /** Null if the body is empty. */
    @Nullable
    JsonBody json() {
        if (json == null) {
            boolean reached = readAll();
            if (bytes.size() > 0) {
                json = new JsonBody(bytes.from(0), headers.charsetNames());
            } else if (!reached || bytes.wereUsedUp()) {
                throw headers.isForm()
                        ? API.invalidRequest(400, "The request's body was sent as a form. Send it as application/json.")
                        : new IllegalStateException(
                                "a policy reads json:, but the request's body has already been read; put the"
                                        + " rate limit filter in front of whatever reads it");
            }
        }
        return json;
    }

    /** False if somebody has taken the request's reader. */
    private boolean readAll() {
        try {
            if (!bytes.isTooLarge()) {
                takenByLimiter = true;
                bytes.readAll();
            }
        } catch (IOException e) {
            throw BodyBytes.brokenOff();
        } catch (IllegalStateException readerTaken) {
            return false;
        }
        if (bytes.isTooLarge()) {
            throw bytes.tooLarge();
        }
        return true;
    }
}
