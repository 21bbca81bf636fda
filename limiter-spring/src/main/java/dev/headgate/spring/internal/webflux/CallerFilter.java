package dev.headgate.spring.internal.webflux;

import dev.headgate.internal.annotation.CallContext;
import dev.headgate.internal.reactor.CarriedContext;
import java.security.Principal;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Comes after all other filters, and gives limited methods the user and the attributes that those have set. */
final class CallerFilter implements WebFilter, Ordered {
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return chain.filter(exchange)
                .contextWrite(entries -> entries.hasKey(LimitedExchange.class)
                        ? entries.putAll(CarriedContext.of(context(exchange, entries)))
                        : entries);
    }

    /** The user is looked up under the earlier entries, since doing so may itself call a limited method. */
    private static Mono<CallContext> context(ServerWebExchange exchange, ContextView earlier) {
        LimitedExchange limited = earlier.get(LimitedExchange.class);
        return Mono.defer(() -> exchange.<Principal>getPrincipal())
                .contextWrite(earlier)
                .singleOptional()
                .map(user -> limited.context(exchange.getRequest(), user.orElse(null), exchange.getAttributes()));
    }
}
