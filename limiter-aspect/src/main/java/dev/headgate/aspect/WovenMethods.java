package dev.headgate.aspect;

import dev.headgate.internal.annotation.AnnotatedLimits;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.reflect.MethodSignature;

/** The limits of each woven method, read at its first call and kept with its class, so that they unload together. */
final class WovenMethods {
    private static final ClassValue<ConcurrentMap<JoinPoint.StaticPart, AnnotatedLimits>> BY_CLASS =
            new ClassValue<>() {
                @Override
                protected ConcurrentMap<JoinPoint.StaticPart, AnnotatedLimits> computeValue(Class<?> type) {
                    return new ConcurrentHashMap<>();
                }
            };

    private WovenMethods() {}

    static AnnotatedLimits limitsOf(JoinPoint.StaticPart method) {
        ConcurrentMap<JoinPoint.StaticPart, AnnotatedLimits> known =
                BY_CLASS.get(method.getSourceLocation().getWithinType());
        AnnotatedLimits limits = known.get(method);
        return limits != null ? limits : known.computeIfAbsent(method, WovenMethods::read);
    }

    private static AnnotatedLimits read(JoinPoint.StaticPart method) {
        MethodSignature signature = (MethodSignature) method.getSignature();
        // Spring makes one object for each call, which serves as the join point and as its static part.
        if (method instanceof JoinPoint) {
            throw new IllegalStateException("@RateLimited on " + signature.getMethod()
                    + ": RateLimitAspect must be woven, and cannot work through a proxy; remove its bean");
        }
        return AnnotatedLimits.of(signature.getMethod(), signature.getParameterNames());
    }
}
