package example;

import com.anthropic.core.RequestOptions;
import com.anthropic.core.http.Headers;
import com.anthropic.core.http.HttpClient;
import com.anthropic.core.http.HttpRequest;
import com.anthropic.core.http.HttpResponse;
import com.anthropic.core.http.Interceptor;
import com.anthropic.errors.AnthropicIoException;
import dev.headgate.Gate;
import dev.headgate.Permit;
import dev.headgate.Retry;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;

/** Sends the calls of Anthropic's SDK through a gate. Copy it into your application, and make one for each call. */
final class AnthropicGate implements Interceptor {
    private final Gate gate;
    private volatile Permit permit;

    AnthropicGate(Gate gate) {
        this.gate = gate;
    }

    /** The latest attempt's permit, to settle. */
    Permit permit() {
        return Objects.requireNonNull(permit, "no attempt has been made");
    }

    @Override
    public HttpClient intercept(HttpClient next) {
        return new HttpClient() {
            @Override
            public CompletableFuture<HttpResponse> executeAsync(HttpRequest request, RequestOptions options) {
                boolean repeatable =
                        request.body().map(body -> body.repeatable()).orElse(true);
                return (repeatable ? gate : gate.withRetry(Retry.none()))
                        .callAsync(attempt -> held(next.executeAsync(request, options), attempt));
            }

            /** Unlike the SDK's blocking request, its asynchronous one ends on an interrupt or a timeout. */
            @Override
            public HttpResponse execute(HttpRequest request, RequestOptions options) {
                CompletableFuture<HttpResponse> call = executeAsync(request, options);
                try {
                    return call.get();
                } catch (InterruptedException e) {
                    call.cancel(true);
                    call.thenAccept(HttpResponse::close)
                            .exceptionally(cancelled -> null)
                            .join();
                    Thread.currentThread().interrupt();
                    throw new AnthropicIoException("interrupted", e);
                } catch (ExecutionException e) {
                    throw e.getCause() instanceof RuntimeException own
                            ? own
                            : new AnthropicIoException("the call failed", e.getCause());
                }
            }

            @Override
            public void close() {
                next.close();
            }
        };
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private CompletableFuture<HttpResponse> held(CompletableFuture<HttpResponse> sent, Gate.Attempt attempt) {
        permit = attempt.permit();
        CompletableFuture<HttpResponse> held = new CompletableFuture<>();
        held.whenComplete((response, failure) -> sent.cancel(true));
        sent.whenComplete((response, failure) -> {
            if (failure != null) {
                held.completeExceptionally(failure);
                return;
            }
            attempt.answered(response.statusCode(), asMap(response.headers()));
            // The SDK never closes the response of an error, so that must keep no slot.
            if (!held.complete(response.statusCode() < 400 ? new Held(response, attempt.keepOpen()) : response)) {
                response.close();
            }
        });
        return held;
    }

    private static Map<String, List<String>> asMap(Headers headers) {
        return headers.names().stream().collect(Collectors.toMap(name -> name, headers::values));
    }

    /** The SDK closes a response once it has parsed it, and a stream's when you close the stream. */
    private record Held(HttpResponse response, Permit permit) implements HttpResponse {
        @Override
        public int statusCode() {
            return response.statusCode();
        }

        @Override
        public Headers headers() {
            return response.headers();
        }

        @Override
        public InputStream body() {
            return response.body();
        }

        @Override
        public void close() {
            try (permit) {
                response.close();
            }
        }
    }
}
