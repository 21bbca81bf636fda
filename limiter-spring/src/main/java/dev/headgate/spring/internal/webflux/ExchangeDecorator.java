package dev.headgate.spring.internal.webflux;

import dev.headgate.Limiter;
import dev.headgate.internal.reactor.CarriedContext;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.util.context.ContextView;

/** Begins and ends a {@link LimitedExchange} around all else that a WebFlux server does with a request. */
final class ExchangeDecorator implements HttpHandlerDecoratorFactory {
    private final Limiter limiter;
    private final Set<String> notices = ConcurrentHashMap.newKeySet();
    private volatile WebFluxRules latest;

    ExchangeDecorator(Limiter limiter) {
        this.limiter = limiter;
        this.latest = read();
    }

    @Override
    public HttpHandler apply(HttpHandler next) {
        return (request, response) -> {
            WebFluxRules rules = rules();
            LimitedExchange limited =
                    new LimitedExchange(limiter, rules, new RequestOrigin(request, rules, notices::add));
            response.beforeCommit(() -> Mono.fromRunnable(() -> limited.writeHeaders(response)));
            // A limited method that an early filter calls, as to look up a user, has the address and the headers.
            ContextView early = CarriedContext.of(Mono.fromSupplier(() -> limited.context(request, null, Map.of())));
            return next.handle(request, response)
                    .doFinally(signal -> limited.end(sentStatus(response, signal)))
                    .contextWrite(entries -> entries.putAll(early).put(LimitedExchange.class, limited));
        };
    }

    private static @Nullable Integer sentStatus(ServerHttpResponse response, SignalType end) {
        if (!response.isCommitted() && end != SignalType.ON_COMPLETE) {
            return null;
        }
        HttpStatusCode status = response.getStatusCode();
        return status == null ? HttpStatus.OK.value() : status.value();
    }

    private WebFluxRules rules() {
        WebFluxRules rules = latest;
        if (!rules.isOf(limiter)) {
            rules = read();
            latest = rules;
        }
        return rules;
    }

    private WebFluxRules read() {
        WebFluxRules rules = new WebFluxRules(limiter);
        rules.proxies().check(notices::add);
        WebFluxWarnings.checkMatches(limiter, notices::add);
        return rules;
    }
}
