package dev.headgate.internal.gate;

import dev.headgate.Call;
import dev.headgate.Gate;
import dev.headgate.internal.policy.ActiveRules;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts the calls of one limiter's gates, under the rules that are then in force. */
public final class GateCalls {
    private final ActiveRules rules;
    private final GateContext context;

    public GateCalls(ActiveRules rules, GateContext context) {
        this.rules = rules;
        this.context = context;
    }

    public <T extends @Nullable Object, X extends Exception> T call(
            Call call, GateOptions options, Gate.Task<T, X> task) throws X, InterruptedException, TimeoutException {
        return task instanceof AdapterTask.Blocking<?> adapter
                ? BlockingCall.<T, X>run(settings(call, options, false), task::run, adapter::isCancelled)
                : BlockingCall.<T, X>run(settings(call, options, true), task::run);
    }

    public <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Call call, GateOptions options, Function<Gate.Attempt, ? extends CompletionStage<T>> task) {
        return GateCall.startAsync(settings(call, options, !(task instanceof AdapterTask)), task::apply);
    }

    public <T extends @Nullable Object> Gate.Response<T> send(
            Call call, GateOptions options, HttpClient client, HttpRequest request, BodyHandler<T> handler)
            throws IOException, InterruptedException {
        return new HttpCall<>(client, request, handler).send(settings(call, options, request));
    }

    public <T extends @Nullable Object> CompletableFuture<Gate.Response<T>> sendAsync(
            Call call, GateOptions options, HttpClient client, HttpRequest request, BodyHandler<T> handler) {
        return new HttpCall<>(client, request, handler).sendAsync(settings(call, options, request));
    }

    private GateCallSettings settings(Call call, GateOptions options, boolean isTask) {
        return new GateCallSettings(context, rules.forCall(), call, options, isTask);
    }

    private GateCallSettings settings(Call call, GateOptions options, HttpRequest request) {
        boolean idempotent =
                Idempotency.isShownBy(request.method(), request.headers().map());
        return settings(call, idempotent ? options.asIdempotent() : options, false);
    }
}
