package dev.headgate.aspect;

import dev.headgate.internal.annotation.ResultKind;
import dev.headgate.internal.reactor.ReactiveCall;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.reflect.MethodSignature;

/** The results of woven methods that return a {@code Mono} or {@code Flux}. No other class here needs Reactor. */
final class WovenPublishers {
    private WovenPublishers() {}

    /** A weaver does not copy an advice that passes its join point on into the application's class, so this can be hidden. */
    static Object standIn(ProceedingJoinPoint call) {
        Class<?> declared = ((MethodSignature) call.getSignature()).getReturnType();
        return new ReactiveCall(WovenMethods.limitsOf(call.getStaticPart()), call.getThis(), call.getArgs(), null)
                .publisher(ResultKind.of(declared), context -> call.proceed());
    }
}
