package dev.headgate.spring;

import dev.headgate.RateLimited;
import dev.headgate.internal.annotation.AnnotatedLimits;
import dev.headgate.internal.annotation.ResultKind;
import dev.headgate.spring.internal.reactive.ReactiveLibraries;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The limited methods of one bean class, read once.
 *
 * <p>A method has the limits that weaving would give it, under the same names. If that is none, it has those of the
 * nearest annotated method that it implements or overrides, as is usual in Spring.
 */
final class BeanLimits {
    private static final ClassValue<BeanLimits> BY_CLASS = new ClassValue<>() {
        @Override
        protected BeanLimits computeValue(Class<?> type) {
            return new BeanLimits(type);
        }
    };

    private final Class<?> type;
    private final List<Class<?>> hierarchy;
    private final Map<Method, Limited> methods = new HashMap<>();
    private final Map<Method, Optional<Limited>> invoked = new ConcurrentHashMap<>();

    /**
     * A method of the bean, as the bean's class implements it.
     *
     * @param handler whether Spring MVC or WebFlux maps requests to it
     * @param woven whether the aspect applies these limits, and so needs no proxy
     * @param reactive whether it is charged and run when its result is subscribed to
     */
    record Limited(Method method, AnnotatedLimits limits, boolean handler, boolean woven, boolean reactive) {}

    private BeanLimits(Class<?> type) {
        this.type = type;
        this.hierarchy = hierarchy(type);
        // The filter applies a servlet's annotations, and could not find them on a proxy.
        boolean servlet = hierarchy.stream().anyMatch(each -> each.getName().equals("jakarta.servlet.Servlet"));
        if (!servlet && hierarchy.stream().anyMatch(BeanLimits::hasAnnotations)) {
            for (Method method :
                    ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
                read(AopUtils.getMostSpecificMethod(method, type));
            }
        }
    }

    /** Throws an {@link IllegalStateException} if the class has an annotation that cannot work. */
    static BeanLimits of(Class<?> type) {
        return BY_CLASS.get(ClassUtils.getUserClass(type));
    }

    Collection<Limited> methods() {
        return methods.values();
    }

    /** The limited methods that requests are mapped to, and that return a plain result. */
    List<Method> plainHandlers() {
        return methods().stream()
                .filter(limited -> limited.handler() && !limited.reactive())
                .map(Limited::method)
                .toList();
    }

    /** A woven class gets a proxy too if it can have one, since some other aspect may be what it is woven with. */
    boolean needsProxy() {
        boolean closed = Modifier.isFinal(type.getModifiers());
        return methods().stream().anyMatch(limited -> !closed || !limited.woven());
    }

    /** The limits behind a method of the class, or of one of its interfaces. */
    @Nullable
    Limited find(Method method) {
        return invoked.computeIfAbsent(
                        method,
                        unused -> Optional.ofNullable(methods.get(AopUtils.getMostSpecificMethod(method, type))))
                .orElse(null);
    }

    /** The type and all above it, nearest first, without the JDK's. */
    private static List<Class<?>> hierarchy(Class<?> type) {
        List<Class<?>> types = new ArrayList<>(List.of(type));
        for (int i = 0; i < types.size(); i++) {
            Optional.ofNullable(types.get(i).getSuperclass()).ifPresent(types::add);
            types.addAll(List.of(types.get(i).getInterfaces()));
        }
        return types.stream()
                .distinct()
                .filter(each -> !each.getName().startsWith("java."))
                .toList();
    }

    private static boolean hasAnnotations(Class<?> type) {
        try {
            return AnnotatedLimits.isAnnotated(type)
                    || Arrays.stream(type.getDeclaredMethods()).anyMatch(AnnotatedLimits::isAnnotated);
        } catch (NoClassDefFoundError optionalDependency) {
            // A library's class may name types that this application lacks. Nothing can proxy such a class.
            return false;
        }
    }

    private void read(Method method) {
        AnnotatedLimits limits = AnnotatedLimits.of(method, null);
        boolean woven = !limits.isEmpty() && AnnotatedLimits.isWoven(method.getDeclaringClass());
        // A generated class has no parameter names, so its interface is read in its place.
        if ((limits.isEmpty() && !isExempt(method)) || Proxy.isProxyClass(type)) {
            Method declaration = nearestAnnotated(method);
            if (declaration != null) {
                limits = AnnotatedLimits.of(declaration, null);
            } else if (isHandler(method)
                    && (AnnotatedLimits.isAnnotated(type) || AnnotatedLimits.isAnnotated(method.getDeclaringClass()))) {
                throw cannotWork(
                        method,
                        "the annotation on a class covers only the public methods that it declares; make this handler"
                                + " one of those, or mark it @RateLimited.Exempt");
            }
        }
        boolean utility = Modifier.isStatic(method.getModifiers()) && !AnnotatedLimits.isAnnotated(method);
        if (!limits.isEmpty() && !utility) {
            boolean reactive = ReactiveLibraries.canFollow(ResultKind.of(method));
            methods.put(method, new Limited(method, limits, isHandler(method), woven, reactive));
        }
    }

    private @Nullable Method nearestAnnotated(Method method) {
        return hierarchy.stream()
                .flatMap(each -> Arrays.stream(each.getDeclaredMethods()))
                .filter(other -> overrides(method, other))
                .filter(other -> isExempt(other)
                        || AnnotatedLimits.isAnnotated(other)
                        || (AnnotatedLimits.isAnnotated(other.getDeclaringClass())
                                && Modifier.isPublic(other.getModifiers())))
                .findFirst()
                .orElse(null);
    }

    private boolean overrides(Method method, Method other) {
        return other.getName().equals(method.getName())
                && other.getParameterCount() == method.getParameterCount()
                && !other.isBridge()
                && (other.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0
                && (Arrays.equals(other.getParameterTypes(), method.getParameterTypes())
                        || IntStream.range(0, method.getParameterCount())
                                .allMatch(i -> parameter(other, i) == parameter(method, i)));
    }

    private Class<?> parameter(Method method, int index) {
        return ResolvableType.forMethodParameter(method, index, type).toClass();
    }

    private static boolean isExempt(Method method) {
        return method.isAnnotationPresent(RateLimited.Exempt.class);
    }

    private static boolean isHandler(Method method) {
        return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)
                .isPresent("org.springframework.web.bind.annotation.RequestMapping");
    }

    static IllegalStateException cannotWork(Method method, String reason) {
        return new IllegalStateException(
                "@RateLimited on " + ClassUtils.getQualifiedMethodName(method) + ": " + reason);
    }
}
