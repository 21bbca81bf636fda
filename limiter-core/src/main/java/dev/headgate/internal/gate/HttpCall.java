package dev.headgate.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.headgate.Gate;
import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Futures;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.net.http.HttpTimeoutException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One request through a gate, with the JDK's client.
 *
 * <p>An error's body is held back from the application's handler until the gate knows that there will be no retry. So
 * a rule can read it whatever the handler is, and a retried response leaves no stream open and no file written.
 */
final class HttpCall<T extends @Nullable Object> {
    private final HttpClient client;
    private final HttpRequest request;
    private final StreamedUpload upload;
    private final BodyHandler<T> handler;

    /** The latest attempt, which is the one whose response the call ends in. */
    private volatile @Nullable Exchange latest;

    HttpCall(HttpClient client, HttpRequest request, BodyHandler<T> handler) {
        this.client = requireNonNull(client, "client");
        this.request = requireNonNull(request, "request");
        this.upload = new StreamedUpload(request);
        this.handler = requireNonNull(handler, "handler");
    }

    Gate.Response<T> send(GateCallSettings settings) throws IOException, InterruptedException {
        try {
            HttpResponse<T> response = BlockingCall.<HttpResponse<T>, IOException>run(
                    settings, attempt -> client.send(requestFor(attempt), begin(attempt)));
            CompletableFuture<Gate.Response<T>> whole = requireNonNull(latest).complete(response);
            // Unlike get(), join() does not trade a response that is ready for an interrupt.
            return whole.isDone() && !whole.isCompletedExceptionally() ? whole.join() : whole.get();
        } catch (TimeoutException e) {
            throw new HttpTimeoutException(e.getMessage());
        } catch (ExecutionException e) {
            throw new IOException("the body handler failed", e.getCause());
        }
    }

    CompletableFuture<Gate.Response<T>> sendAsync(GateCallSettings settings) {
        CompletableFuture<HttpResponse<T>> call =
                GateCall.startAsync(settings, attempt -> client.sendAsync(requestFor(attempt), begin(attempt)));
        CompletableFuture<Gate.Response<T>> result = new CompletableFuture<>();
        Futures.onEnd(result, (response, failure) -> call.cancel(false));
        Futures.onEnd(call.thenCompose(response -> requireNonNull(latest).complete(response)), (response, failure) -> {
            if (failure != null) {
                result.completeExceptionally(
                        failure instanceof GateCall.Overdue ? new HttpTimeoutException(failure.getMessage()) : failure);
            } else if (!result.complete(response)) {
                requireNonNull(latest).attempt.abort();
            }
        });
        return result;
    }

    private HttpRequest requestFor(GateAttempt attempt) {
        return upload.watched(
                () -> attempt.settings.context.warnings.streamSentAgain(attempt.settings.policy, request.method()));
    }

    private Exchange begin(GateAttempt attempt) {
        Exchange exchange = new Exchange(attempt);
        latest = exchange;
        return exchange;
    }

    private final class Exchange implements BodyHandler<T> {
        final GateAttempt attempt;
        private volatile @Nullable ErrorBody<T> error;

        Exchange(GateAttempt attempt) {
            this.attempt = attempt;
        }

        @Override
        public BodySubscriber<T> apply(ResponseInfo info) {
            attempt.answered(info.statusCode(), info.headers().map());
            if (info.statusCode() < FailedAttempt.FIRST_ERROR_STATUS) {
                return SlotHoldingBody.of(handler.apply(info), attempt);
            }
            ErrorBody<T> body = new ErrorBody<>(info, attempt);
            error = body;
            return body;
        }

        CompletableFuture<Gate.Response<T>> complete(HttpResponse<T> response) {
            ErrorBody<T> held = error;
            CompletableFuture<T> body =
                    held == null ? CompletableFuture.completedFuture(response.body()) : held.replay(handler);
            return body.thenApply(value -> new Gated<>(response, value, attempt.permit(), attempt.number()));
        }
    }

    private record Gated<T extends @Nullable Object>(HttpResponse<T> response, T body, Permit permit, int attempts)
            implements Gate.Response<T> {
        @Override
        public int statusCode() {
            return response.statusCode();
        }

        @Override
        public HttpRequest request() {
            return response.request();
        }

        @Override
        public Optional<HttpResponse<T>> previousResponse() {
            return response.previousResponse();
        }

        @Override
        public HttpHeaders headers() {
            return response.headers();
        }

        @Override
        public Optional<SSLSession> sslSession() {
            return response.sslSession();
        }

        @Override
        public URI uri() {
            return response.uri();
        }

        @Override
        public HttpClient.Version version() {
            return response.version();
        }

        @Override
        public String toString() {
            return response.toString();
        }
    }
}
