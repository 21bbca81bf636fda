package dev.headgate.spring.internal.reactive;

import dev.headgate.internal.annotation.CallContext;
import dev.headgate.internal.reactor.CarriedContext;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.MethodParameter;
import org.springframework.http.ResponseEntity;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitterReturnValueHandler;
import reactor.core.CorePublisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Puts the servlet request into the Reactor context of what a Spring MVC handler returns. A limited method that its
 * publisher calls later, on another thread, so still has the caller, whether or not the handler is limited itself.
 */
final class MvcResults implements BeanPostProcessor {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof RequestMappingHandlerAdapter adapter && adapter.getReturnValueHandlers() != null) {
            adapter.setReturnValueHandlers(adapter.getReturnValueHandlers().stream()
                    .map(each ->
                            each.getClass() == ResponseBodyEmitterReturnValueHandler.class ? new Carrying(each) : each)
                    .toList());
        }
        return bean;
    }

    private record Carrying(HandlerMethodReturnValueHandler subscriber) implements HandlerMethodReturnValueHandler {
        @Override
        public boolean supportsReturnType(MethodParameter type) {
            return subscriber.supportsReturnType(type);
        }

        @Override
        public void handleReturnValue(
                @Nullable Object result, MethodParameter type, ModelAndViewContainer model, NativeWebRequest request)
                throws Exception {
            subscriber.handleReturnValue(withRequest(result), type, model, request);
        }

        private static @Nullable Object withRequest(@Nullable Object result) {
            if (result instanceof ResponseEntity<?> entity && entity.getBody() instanceof CorePublisher) {
                return ResponseEntity.status(entity.getStatusCode())
                        .headers(entity.getHeaders())
                        .body(withRequest(entity.getBody()));
            }
            CallContext context = result instanceof CorePublisher ? CallContext.ofThisThread(null) : null;
            if (context != null && result instanceof Mono<?> one) {
                return one.contextWrite(CarriedContext.of(context));
            }
            return context != null && result instanceof Flux<?> many
                    ? many.contextWrite(CarriedContext.of(context))
                    : result;
        }
    }
}
