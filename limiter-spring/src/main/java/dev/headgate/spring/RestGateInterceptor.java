package dev.headgate.spring;

import static java.util.Objects.requireNonNull;

import dev.headgate.Gate;
import dev.headgate.GateBusyException;
import dev.headgate.GatedRequest;
import dev.headgate.internal.gate.AdaptedCall;
import java.io.IOException;
import java.util.function.BiFunction;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/**
 * Sends the requests of a {@code RestClient} or {@code RestTemplate} through a {@link Gate}, as {@link Gate#send} does for
 * the JDK's client.
 *
 * <pre>{@code
 * RestClient client = RestClient.builder()
 *         .requestInterceptor(new RestGateInterceptor(limiter.gate("llm", "large")))
 *         .build();
 * }</pre>
 *
 * <p>Each attempt passes the interceptors after this one. A response keeps its slots until its body ends or is closed, or
 * the deadline passes. An interrupt cancels a call, and a {@link GateBusyException} is thrown as it is. To settle a
 * request, or give it a gate of its own, use a {@link GatedRequest}.
 *
 * <p>Apache's HttpClient repeats a 429 or 503 by itself, unseen by the gate, unless it is built with {@code
 * disableAutomaticRetries()}.
 */
public final class RestGateInterceptor implements ClientHttpRequestInterceptor {
    private final BiFunction<HttpRequest, byte[], Gate> gates;

    /** An interceptor with one gate for all requests. */
    public RestGateInterceptor(Gate gate) {
        requireNonNull(gate, "gate");
        this.gates = (request, body) -> gate;
    }

    /** An interceptor that asks for each request's gate once, with its body, on the caller's thread. */
    public RestGateInterceptor(BiFunction<HttpRequest, byte[], Gate> gates) {
        this.gates = requireNonNull(gates, "gates");
    }

    /** Makes the call's attempts, and returns the last response whatever its status. */
    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        AdaptedCall call = new AdaptedCall(
                request.getMethod().name(), HeaderMaps.of(request.getHeaders()), () -> gates.apply(request, body));
        LaterInterceptors later = LaterInterceptors.of(execution);
        return call.send(
                attempt -> {
                    if (!later.repeatable()) {
                        attempt.laterInterceptorsRunOnce();
                    }
                    return HeldResponse.of(later.execution().execute(copyOf(request), body), attempt);
                },
                () -> false);
    }

    /** What later interceptors add to the headers of one attempt must not be in the next. */
    private static HttpRequest copyOf(HttpRequest request) {
        HttpHeaders headers = new HttpHeaders();
        HeaderMaps.copyForUpstream(request.getHeaders(), headers);
        return new HttpRequestWrapper(request) {
            @Override
            public HttpHeaders getHeaders() {
                return headers;
            }
        };
    }
}
