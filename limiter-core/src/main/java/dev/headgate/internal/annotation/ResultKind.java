package dev.headgate.internal.annotation;

import java.lang.reflect.Method;

/** How a method delivers its result. Types are told by name, since Reactor and Kotlin may be absent. */
public enum ResultKind {
    /** By returning it, or a {@code CompletionStage} of it. */
    PLAIN,
    MONO,
    /** As a {@code Flux}, or as any {@code Publisher}, for which one can stand. */
    FLUX,
    /** As a Kotlin {@code Flow}. */
    FLOW,
    /** To the continuation of a Kotlin {@code suspend} function. */
    SUSPENDED;

    public static ResultKind of(Method method) {
        Class<?>[] parameters = method.getParameterTypes();
        if (parameters.length > 0
                && parameters[parameters.length - 1].getName().equals("kotlin.coroutines.Continuation")) {
            return SUSPENDED;
        }
        return of(method.getReturnType());
    }

    public static ResultKind of(Class<?> result) {
        return switch (result.getName()) {
            case "reactor.core.publisher.Mono" -> MONO;
            case "reactor.core.publisher.Flux", "org.reactivestreams.Publisher" -> FLUX;
            case "kotlinx.coroutines.flow.Flow" -> FLOW;
            default -> PLAIN;
        };
    }
}
