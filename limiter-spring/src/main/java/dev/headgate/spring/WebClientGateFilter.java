package dev.headgate.spring;

import static java.util.Objects.requireNonNull;

import dev.headgate.Gate;
import dev.headgate.GateBusyException;
import dev.headgate.GatedRequest;
import dev.headgate.internal.gate.AdaptedCall;
import java.util.function.Function;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Sends the requests of a {@code WebClient} through a {@link Gate}, as {@link Gate#sendAsync} does for the JDK's client.
 *
 * <pre>{@code
 * WebClient client = WebClient.builder()
 *         .filter(new WebClientGateFilter(limiter.gate("llm", "large")))
 *         .build();
 * }</pre>
 *
 * <p>Each attempt passes the filters after this one, with the subscriber's context, and subscribes to the request's body
 * again. A response keeps its slots until its body ends or is cancelled, or the deadline passes. Cancelling ends a call
 * wherever it is, and a {@link GateBusyException} is signalled as it is. To settle a request, or give it a gate of its
 * own, use a {@link GatedRequest}.
 *
 * <p>No thread waits for a permit. Later filters and the response may run on the limiter's few threads, and must not block.
 */
public final class WebClientGateFilter implements ExchangeFilterFunction {
    private final Function<ClientRequest, Gate> gates;

    /** A filter with one gate for all requests. */
    public WebClientGateFilter(Gate gate) {
        requireNonNull(gate, "gate");
        this.gates = request -> gate;
    }

    /** A filter that asks for a request's gate once for each subscription. The function must not block. */
    public WebClientGateFilter(Function<ClientRequest, Gate> gates) {
        this.gates = requireNonNull(gates, "gates");
    }

    /** Makes the call's attempts, and gives the last response whatever its status. */
    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        return Mono.deferContextual(context -> {
            AdaptedCall call = new AdaptedCall(
                    request.method().name(), HeaderMaps.of(request.headers()), () -> gates.apply(request));
            Mono<ClientResponse> response = new WebClientSender(request, next, context).through(call);
            // A call begins by finding its plan, and may have to wait for a resolver.
            return Schedulers.isInNonBlockingThread() ? response.subscribeOn(Schedulers.boundedElastic()) : response;
        });
    }
}
