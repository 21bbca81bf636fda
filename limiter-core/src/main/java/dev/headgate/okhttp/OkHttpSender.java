package dev.headgate.okhttp;

import static dev.headgate.internal.gate.AdaptedAttempt.MAX_ERROR_BYTES;
import static java.util.Objects.requireNonNull;

import dev.headgate.GatedRequest;
import dev.headgate.internal.gate.AdaptedAttempt;
import dev.headgate.internal.gate.AdaptedCall;
import dev.headgate.internal.gate.BodyHold;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.HttpURLConnection;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;
import okio.Source;
import org.jspecify.annotations.Nullable;

/** Makes the attempts of one OkHttp call. */
final class OkHttpSender implements AdaptedCall.Send<Response> {
    private static final long MAX_READ_AHEAD = 1 << 20;

    private final Interceptor.Chain chain;
    private final Call call;
    private final Request request;

    OkHttpSender(Interceptor.Chain chain) {
        this.chain = chain;
        this.call = chain.call();
        this.request =
                chain.request().newBuilder().removeHeader(GatedRequest.HEADER).build();
    }

    @Override
    public Response run(AdaptedAttempt attempt) throws IOException {
        // An interrupt does not end a read from a socket.
        attempt.whenStopped(call::cancel);
        attempt.stopIsFinal();
        if (isOneShot(request.body())) {
            attempt.bodyIsOneShot();
        }
        Response response = chain.proceed(request);
        try {
            reportRepeats(response, attempt);
            return received(response, attempt);
        } catch (IOException | RuntimeException e) {
            response.close();
            throw e;
        }
    }

    /** OkHttp 4 does not ask the parts of a multipart body. */
    private static boolean isOneShot(@Nullable RequestBody body) {
        return body instanceof MultipartBody multipart
                ? multipart.parts().stream().anyMatch(part -> isOneShot(part.body()))
                : body != null && body.isOneShot();
    }

    private static void reportRepeats(Response response, AdaptedAttempt attempt) {
        for (Response prior = response.priorResponse(); prior != null; prior = prior.priorResponse()) {
            if (prior.code() == HttpURLConnection.HTTP_CLIENT_TIMEOUT
                    || prior.code() == HttpURLConnection.HTTP_UNAVAILABLE) {
                attempt.repeatedByClient(prior.code());
            }
        }
    }

    private Response received(Response response, AdaptedAttempt attempt) throws IOException {
        ResponseBody body = requireNonNull(response.body());
        boolean hasMore = response.code() >= HttpURLConnection.HTTP_OK && body.contentLength() != 0;
        if (attempt.answered(response.code(), response.headers().toMultimap())) {
            hasMore = body.source().request(MAX_ERROR_BYTES + 1L);
            attempt.errorBody(response.peekBody(MAX_ERROR_BYTES).bytes());
        } else if (hasMore && isJsonForAnSdk(body)) {
            hasMore = body.source().request(MAX_READ_AHEAD);
        }
        if (!hasMore) {
            return response;
        }
        BodyHold hold = attempt.holdForBody();
        hold.onDeadline(call::cancel);
        Source held = new HeldSource(body.source(), hold);
        WeakReference<Source> inUse = new WeakReference<>(held);
        // OkHttp 4 tells an interceptor neither of a cancellation nor of a response that is dropped unclosed.
        hold.releaseWhen(() -> call.isCanceled() || inUse.refersTo(null));
        return response.newBuilder()
                .body(ResponseBody.create(Okio.buffer(held), body.contentType(), body.contentLength()))
                .build();
    }

    /**
     * OpenAI's SDK never closes the response of a call whose future was cancelled. It reads JSON whole in any case, so
     * reading that here delays nothing, and frees the slots without its help.
     */
    private boolean isJsonForAnSdk(ResponseBody body) {
        MediaType type = body.contentType();
        return request.header("X-Stainless-Lang") != null
                && type != null
                && type.subtype().equals("json");
    }

    private static final class HeldSource extends ForwardingSource {
        private final BodyHold hold;

        HeldSource(Source body, BodyHold hold) {
            super(body);
            this.hold = hold;
        }

        @Override
        public long read(Buffer sink, long byteCount) throws IOException {
            return hold.read(() -> super.read(sink, byteCount));
        }

        @Override
        public void close() throws IOException {
            try {
                super.close();
            } finally {
                hold.release();
            }
        }
    }
}
