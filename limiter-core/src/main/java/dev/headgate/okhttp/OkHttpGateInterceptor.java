package dev.headgate.okhttp;

import static java.util.Objects.requireNonNull;

import dev.headgate.Gate;
import dev.headgate.GateBusyException;
import dev.headgate.GatedRequest;
import dev.headgate.internal.gate.AdaptedCall;
import java.io.IOException;
import java.util.function.Function;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.Response;

/**
 * Sends an OkHttp client's requests through a {@link Gate}, as {@link Gate#send} does for the JDK's client.
 *
 * <pre>{@code
 * OkHttpClient client = new OkHttpClient.Builder()
 *         .addInterceptor(new OkHttpGateInterceptor(limiter.gate("llm", "large")))
 *         .build();
 * }</pre>
 *
 * <p>Each attempt passes the interceptors after this one. A response keeps its slots until its body ends or is closed,
 * the call is cancelled, or the deadline passes. To settle a request, or give it a gate of its own, use a {@link
 * GatedRequest}.
 *
 * <p>OkHttp allows an interceptor only an {@link IOException}, so a {@link GateBusyException} comes as the cause of one:
 * see {@link GateBusyException#findIn}. A call that waits keeps its thread, which for {@code enqueue} is the dispatcher's.
 */
public final class OkHttpGateInterceptor implements Interceptor {
    private final Function<Request, Gate> gates;

    /** An interceptor with one gate for all requests. */
    public OkHttpGateInterceptor(Gate gate) {
        requireNonNull(gate, "gate");
        this.gates = request -> gate;
    }

    /** An interceptor that asks for each request's gate once, on the thread that runs the call. */
    public OkHttpGateInterceptor(Function<Request, Gate> gates) {
        this.gates = requireNonNull(gates, "gates");
    }

    /** Makes the call's attempts, and returns the last response whatever its status. */
    @Override
    public Response intercept(Chain chain) throws IOException {
        if (chain.connection() != null) {
            throw new IOException("OkHttpGateInterceptor cannot retry as a network interceptor. Use addInterceptor");
        }
        Request request = chain.request();
        try {
            return new AdaptedCall(request.method(), request.headers().toMultimap(), () -> gates.apply(request))
                    .send(new OkHttpSender(chain), chain.call()::isCanceled);
        } catch (RuntimeException e) {
            // After enqueue, OkHttp would throw it on to the dispatcher thread's handler of uncaught exceptions.
            throw new IOException(e.getMessage(), e);
        }
    }
}
