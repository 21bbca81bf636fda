package dev.headgate.spring;

import dev.headgate.servlet.internal.response.LimiterExceptions;
import dev.headgate.spring.internal.web.ExceptionHandlers;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Throws a refusal on to the filter, past any {@code @ExceptionHandler} that would catch it only because it catches
 * everything. A handler that asks for it by type, or for what it is wrapped in, still gets it.
 */
final class RefusalRethrower implements HandlerExceptionResolver, Ordered {
    private final ExceptionHandlers handlers;

    RefusalRethrower(ApplicationContext context) {
        this.handlers = new ExceptionHandlers(context);
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        RuntimeException ours = LimiterExceptions.in(thrown);
        if (ours == null || response.isCommitted() || handlers.isAskedFor(thrown, handler)) {
            return null;
        }
        throw ours;
    }
}
