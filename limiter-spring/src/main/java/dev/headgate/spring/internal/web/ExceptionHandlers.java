package dev.headgate.spring.internal.web;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/** The application's {@code @ExceptionHandler} methods. */
public final class ExceptionHandlers {
    private final SingletonSupplier<List<ControllerAdviceBean>> advice;
    private final Map<Class<?>, ExceptionHandlerMethodResolver> handlers = new ConcurrentHashMap<>();

    public ExceptionHandlers(ApplicationContext context) {
        this.advice = SingletonSupplier.of(() -> ControllerAdviceBean.findAnnotatedBeans(context));
    }

    /** Whether the method that Spring would choose, looking where it looks and in that order, is not a catch-all. */
    public boolean isAskedFor(Throwable thrown, @Nullable Object handler) {
        Class<?> controller = handler instanceof HandlerMethod method ? method.getBeanType() : null;
        Stream<Class<?>> advising = advice.obtain().stream()
                .filter(each -> each.isApplicableToBeanType(controller))
                .flatMap(each -> Stream.ofNullable(each.getBeanType()));
        for (Class<?> type :
                Stream.concat(Stream.ofNullable(controller), advising).toList()) {
            ExceptionHandlerMethodResolver methods =
                    handlers.computeIfAbsent(type, ExceptionHandlerMethodResolver::new);
            Method chosen = methods.resolveMethodByThrowable(thrown);
            if (chosen != null) {
                return Stream.of(RuntimeException.class, Exception.class, Throwable.class)
                        .noneMatch(anything -> Objects.equals(chosen, methods.resolveMethodByExceptionType(anything)));
            }
        }
        return false;
    }
}
