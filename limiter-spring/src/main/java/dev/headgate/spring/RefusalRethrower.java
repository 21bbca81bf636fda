package dev.headgate.spring;

import dev.headgate.InvalidRequestException;
import dev.headgate.RateLimitExceededException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Throws a refusal on to the filter, past any {@code @ExceptionHandler} that would catch it only because it catches
 * everything. A handler that asks for it by type, or for what it is wrapped in, still gets it.
 */
final class RefusalRethrower implements HandlerExceptionResolver, Ordered {
    private static final int MAX_CAUSES = 32;

    private final SingletonSupplier<List<ControllerAdviceBean>> advice;
    private final Map<Class<?>, ExceptionHandlerMethodResolver> handlers = new ConcurrentHashMap<>();

    RefusalRethrower(ApplicationContext context) {
        this.advice = SingletonSupplier.of(() -> ControllerAdviceBean.findAnnotatedBeans(context));
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof RateLimitExceededException || cause instanceof InvalidRequestException) {
                if (response.isCommitted() || isAskedFor(thrown, handler)) {
                    return null;
                }
                throw (RuntimeException) cause;
            }
        }
        return null;
    }

    /** Whether the method that Spring would choose, looking where it looks and in that order, is not a catch-all. */
    private boolean isAskedFor(Exception thrown, @Nullable Object handler) {
        Class<?> controller = handler instanceof HandlerMethod method ? method.getBeanType() : null;
        Stream<Class<?>> advising = advice.obtain().stream()
                .filter(each -> each.isApplicableToBeanType(controller))
                .flatMap(each -> Stream.ofNullable(each.getBeanType()));
        for (Class<?> type :
                Stream.concat(Stream.ofNullable(controller), advising).toList()) {
            ExceptionHandlerMethodResolver methods =
                    handlers.computeIfAbsent(type, ExceptionHandlerMethodResolver::new);
            Method chosen = methods.resolveMethod(thrown);
            if (chosen != null) {
                return Stream.of(RuntimeException.class, Exception.class, Throwable.class)
                        .noneMatch(anything -> Objects.equals(chosen, methods.resolveMethodByExceptionType(anything)));
            }
        }
        return false;
    }
}
