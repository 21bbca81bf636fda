package dev.headgate.spring.internal.webflux;

import dev.headgate.servlet.internal.response.LimiterExceptions;
import dev.headgate.spring.internal.web.ExceptionHandlers;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Runs controllers as Spring's adapter does, but takes a refusal in their results past any {@code @ExceptionHandler}
 * that would catch it only because it catches everything.
 */
final class RefusalAdapter implements HandlerAdapter, Ordered {
    private final SingletonSupplier<List<HandlerAdapter>> others;
    private final ExceptionHandlers handlers;

    RefusalAdapter(ApplicationContext context) {
        this.others = SingletonSupplier.of(() -> context.getBeanProvider(HandlerAdapter.class)
                .orderedStream()
                .filter(adapter -> !(adapter instanceof RefusalAdapter))
                .toList());
        this.handlers = new ExceptionHandlers(context);
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public boolean supports(Object handler) {
        return handler instanceof HandlerMethod && usual(handler) != null;
    }

    private @Nullable HandlerAdapter usual(Object handler) {
        for (HandlerAdapter adapter : others.obtain()) {
            if (adapter.supports(handler)) {
                return adapter;
            }
        }
        return null;
    }

    @Override
    public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
        return Objects.requireNonNull(usual(handler)).handle(exchange, handler).doOnNext(result -> {
            DispatchExceptionHandler usual = result.getExceptionHandler();
            if (usual != null) {
                result.setExceptionHandler(
                        (failed, thrown) -> LimiterExceptions.in(thrown) == null || handlers.isAskedFor(thrown, handler)
                                ? usual.handleError(failed, thrown)
                                : Mono.error(thrown));
            }
        });
    }
}
