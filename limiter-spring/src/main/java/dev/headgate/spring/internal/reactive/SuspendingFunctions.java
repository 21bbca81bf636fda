package dev.headgate.spring.internal.reactive;

import dev.headgate.internal.annotation.ResultKind;
import dev.headgate.internal.reactor.ReactiveCall;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Predicate;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.MethodParameter;
import org.springframework.util.ConcurrentReferenceHashMap;
import reactor.core.publisher.Mono;

/**
 * Limits Kotlin's {@code suspend} functions.
 *
 * <p>Behind a proxy, Spring runs such a function as a publisher, in the coroutine context of its last argument. The proxy
 * then awaits whatever publisher its interceptors return.
 */
final class SuspendingFunctions {
    private static final Map<Method, Boolean> GIVES_MANY = new ConcurrentReferenceHashMap<>();

    private SuspendingFunctions() {}

    static Object publisher(
            ReactiveCall call, ProxyMethodInvocation invocation, Method method, Predicate<Object> streamsOn) {
        ReactiveCall.Body body = context -> {
            @Nullable Object[] arguments = invocation.getArguments().clone();
            int last = arguments.length - 1;
            if (arguments[last] instanceof Continuation<?> caller) {
                arguments[last] = new Inside(caller, caller.getContext().plus(new ContextElement(context)));
            }
            Object result = ReactiveInvocation.proceed(invocation.invocableClone(arguments));
            // Another interceptor may answer in the function's place.
            return result instanceof Publisher ? result : Mono.justOrEmpty(result);
        };
        return GIVES_MANY.computeIfAbsent(method, SuspendingFunctions::givesMany)
                ? call.flux(body)
                : call.mono(body, streamsOn);
    }

    private static boolean givesMany(Method method) {
        ResultKind result = ResultKind.of(new MethodParameter(method, -1).getParameterType());
        return result == ResultKind.FLOW || result == ResultKind.FLUX;
    }

    /** The caller's continuation, in another context. */
    private record Inside(Continuation<?> caller, CoroutineContext context) implements Continuation<Object> {
        @Override
        public CoroutineContext getContext() {
            return context;
        }

        @Override
        public void resumeWith(Object result) {
            caller.resumeWith(result);
        }
    }
}
