package dev.headgate.servlet;

import dev.headgate.internal.annotation.AnnotatedLimits;
import dev.headgate.internal.annotation.CallScope;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Does what an interceptor does around a limited method. Real weaving is tested with the aspect. */
public final class Woven {
    private Woven() {}

    public static void call(Object target, String name, Object... arguments) {
        Method method = Arrays.stream(target.getClass().getDeclaredMethods())
                .filter(candidate -> candidate.getName().equals(name))
                .findFirst()
                .orElseThrow();
        CallScope.beginCall(AnnotatedLimits.of(method, null), target, arguments);
        CallScope.endCall().close();
    }
}
