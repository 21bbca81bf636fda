package dev.headgate.spring.internal.reactive;

import dev.headgate.Limiter;
import dev.headgate.internal.annotation.AnnotatedLimits;
import dev.headgate.internal.annotation.ResultKind;
import dev.headgate.internal.reactor.ReactiveCall;
import java.lang.reflect.Method;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** A call through a proxy that goes on once for each subscription to its result. */
public final class ReactiveInvocation {
    private ReactiveInvocation() {}

    /**
     * What the proxy is to return.
     *
     * @param method as the bean's class implements it
     * @param handler whether requests are mapped to it
     */
    public static Object standIn(
            ProxyMethodInvocation invocation, Method method, boolean handler, AnnotatedLimits limits, Limiter limiter) {
        ReactiveCall call = new ReactiveCall(limits, invocation.getThis(), invocation.getArguments(), limiter);
        Predicate<Object> streamsOn = value -> handler && StreamedResponses.includes(value);
        ReactiveCall.Body body = context -> proceed(invocation.invocableClone());
        return switch (ResultKind.of(method)) {
            case MONO -> call.mono(body, streamsOn);
            case FLUX -> call.flux(body);
            case FLOW -> LimitedFlow.of(call, body);
            case SUSPENDED -> SuspendingFunctions.publisher(call, invocation, method, streamsOn);
            case PLAIN -> throw new IllegalArgumentException(method + " is not reactive");
        };
    }

    /** The rest of the chain runs after its start has returned, and Spring's aspects look for the invocation on the thread. */
    static @Nullable Object proceed(MethodInvocation rest) throws Throwable {
        return ExposeInvocationInterceptor.INSTANCE.invoke(rest);
    }
}
