package dev.headgate.spring.internal.reactive;

import dev.headgate.internal.annotation.ResultKind;
import org.springframework.util.ClassUtils;

/** Which of the optional libraries are there. Code that needs one is loaded only after this has been asked. */
public final class ReactiveLibraries {
    public static final boolean REACTOR = has("reactor.core.publisher.Mono");
    public static final boolean COROUTINES = REACTOR && has("kotlinx.coroutines.reactor.MonoKt");

    private ReactiveLibraries() {}

    private static boolean has(String type) {
        return ClassUtils.isPresent(type, ReactiveLibraries.class.getClassLoader());
    }

    /** Whether a method can be limited for as long as its work goes on after it has returned. */
    public static boolean canFollow(ResultKind result) {
        return switch (result) {
            case PLAIN -> false;
            case MONO, FLUX -> REACTOR;
            case FLOW, SUSPENDED -> COROUTINES;
        };
    }
}
