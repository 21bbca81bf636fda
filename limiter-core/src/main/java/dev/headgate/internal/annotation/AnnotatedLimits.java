package dev.headgate.internal.annotation;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Caller;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.RateLimited;
import dev.headgate.internal.api.CallPart;
import dev.headgate.internal.model.Source;
import dev.headgate.internal.observe.Console;
import java.lang.ref.WeakReference;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link RateLimited} annotations that apply to one method, as a {@link RequiredCall}.
 *
 * <p>All reflection happens when an instance is made, so keep it. It is safe to share between threads and limiters,
 * and follows a limiter's rules when they change. Whatever cannot work throws an {@link IllegalStateException} that
 * names the method: at once if the annotation alone shows it, else from each use with a limiter.
 *
 * <p>The filter finds the servlet's method for a request and keeps {@link #ofHandler} for it. It joins {@link #call}
 * to the call for the policies that matched, and tells the request's {@link CallScope#paid(AnnotatedLimits) scope}.
 * To find bad annotations at start-up, it calls {@link #check}.
 */
public final class AnnotatedLimits {
    private final LimitedMethod method;
    private final List<DeclaredLimit> declared;
    private volatile Binding[] bindings = {};

    /** A field, since a limiter holds it only weakly. */
    private final Consumer<List<Policy>> reloadCheck = this::checkAgainst;

    /** The annotations as checked against one version of one limiter's rules. */
    private record Binding(WeakReference<Limiter> limiter, List<Policy> rules, List<BoundLimit> limits) {}

    private AnnotatedLimits(LimitedMethod method, List<RateLimited> annotations) {
        this(method, method, annotations);
    }

    private AnnotatedLimits(LimitedMethod method, LimitedMethod namesake, List<RateLimited> annotations) {
        this.method = method;
        List<DeclaredLimit> limits = new ArrayList<>();
        for (RateLimited annotation : annotations) {
            try {
                limits.add(DeclaredLimit.of(annotation, namesake.policyName(limits.size())));
            } catch (IllegalArgumentException e) {
                throw method.cannotWork(e);
            }
        }
        this.declared = List.copyOf(limits);
    }

    /**
     * The limits of a method that is intercepted with its arguments: its own, else its type's if it is public, else
     * those of the method that it overrides in the nearest annotated supertype.
     *
     * @param parameterNames the names from debug information, for a class that was compiled without {@code -parameters}
     */
    public static AnnotatedLimits of(Method method, String @Nullable [] parameterNames) {
        LimitedMethod limited = LimitedMethod.intercepted(method, parameterNames);
        List<RateLimited> annotations = ownOrOfType(method, limited);
        if (annotations.isEmpty() && !isExempt(method)) {
            for (Class<?> type : AnnotationSearch.annotatedSupertypes(method.getDeclaringClass())) {
                for (Method candidate : type.getDeclaredMethods()) {
                    LimitedMethod overridden = LimitedMethod.intercepted(candidate, null);
                    if (!candidate.isBridge() && limited.overrides(overridden)) {
                        return new AnnotatedLimits(limited, overridden, ownOrOfType(candidate, overridden));
                    }
                }
            }
        }
        return new AnnotatedLimits(limited, annotations);
    }

    private static List<RateLimited> ownOrOfType(Method method, LimitedMethod limited) {
        List<RateLimited> own = own(method, limited);
        boolean covered = own.isEmpty() && !isExempt(method) && Modifier.isPublic(method.getModifiers());
        return covered ? AnnotationSearch.on(method.getDeclaringClass()) : own;
    }

    /**
     * The limits of the method that will handle a request: its own, else those of the handler's class or its nearest
     * annotated superclass, whether or not the method is public. Its arguments are not known, so no key can name one.
     *
     * @param type the class of the servlet
     * @param handler its {@code doGet}, {@code doPost}... or {@code service}, which it may have inherited
     */
    public static AnnotatedLimits ofHandler(Class<?> type, Method handler) {
        Method method = LimitedMethod.behindBridge(handler);
        LimitedMethod limited = LimitedMethod.handler(type, method.getDeclaringClass(), method);
        List<RateLimited> own = own(method, limited);
        if (own.isEmpty() && !isExempt(method)) {
            for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
                List<RateLimited> annotations = AnnotationSearch.on(owner);
                if (!annotations.isEmpty()) {
                    return new AnnotatedLimits(LimitedMethod.handler(type, owner, method), annotations);
                }
            }
        }
        return new AnnotatedLimits(limited, own);
    }

    private static List<RateLimited> own(Method method, LimitedMethod limited) {
        List<RateLimited> own = AnnotationSearch.on(method);
        if (!own.isEmpty() && isExempt(method)) {
            throw limited.cannotWork("it is also @RateLimited.Exempt; remove one of the two");
        }
        return own;
    }

    private static boolean isExempt(Method method) {
        return method.isAnnotationPresent(RateLimited.Exempt.class);
    }

    /** Whether a type or method itself has the annotation, directly or on another annotation. */
    public static boolean isAnnotated(AnnotatedElement element) {
        return !AnnotationSearch.on(element).isEmpty();
    }

    /** Whether the aspect is there, and AspectJ has given the class a field for a join point. */
    public static boolean isWoven(Class<?> type) {
        try {
            Class.forName("dev.headgate.aspect.RateLimitAspect", false, type.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
        return Arrays.stream(type.getDeclaredFields())
                .anyMatch(field -> field.getName().startsWith("ajc$tjp_"));
    }

    /** Whether the method has no limit. */
    public boolean isEmpty() {
        return declared.isEmpty();
    }

    /** Throws if an annotation cannot work with this limiter's policies and resolvers. */
    public void check(Limiter limiter) {
        boundTo(limiter);
    }

    /** One all-or-nothing call to the handler's limits, or null if it has none. */
    public @Nullable RequiredCall call(Limiter limiter, Caller caller) {
        return call(limiter, caller, policy -> false);
    }

    /** As {@link #call(Limiter, Caller)}, without the policies that this caller is exempt from. */
    public @Nullable RequiredCall call(Limiter limiter, Caller caller, Predicate<Policy> exempt) {
        RequiredCall call = null;
        for (BoundLimit limit : boundTo(limiter)) {
            if (!exempt.test(limit.policy())) {
                call = RequiredCall.join(call, limit.due(caller));
            }
        }
        return call;
    }

    public List<Policy> policies(Limiter limiter) {
        return boundTo(limiter).stream().map(BoundLimit::policy).toList();
    }

    /** Whether a call can have to wait: for Redis, for its turn, or for a resolver, which may be one of plans. */
    public boolean canBlock(Limiter limiter) {
        Console console = Console.of(limiter);
        RequiredCall call = call(limiter, CallPart.NOBODY);
        return console.storage().shared()
                || (call != null && call.mayWait())
                || policies(limiter).stream()
                        .flatMap(policy ->
                                Stream.ofNullable(API.unwrap(policy).plans().source()))
                        .flatMap(plan -> plan.sources())
                        .anyMatch(source -> source.kind() == Source.Kind.RESOLVER);
    }

    LimitedMethod method() {
        return method;
    }

    /** Whether one of the annotations here is the same limit, at the same cost. */
    boolean declares(DeclaredLimit limit) {
        return declared.stream().anyMatch(limit::chargesTheSameAs);
    }

    @SuppressWarnings("ReferenceEquality") // A reload makes a new list.
    List<BoundLimit> boundTo(Limiter limiter) {
        List<Policy> rules = limiter.policies();
        for (Binding binding : bindings) {
            if (binding.limiter().refersTo(limiter) && binding.rules() == rules) {
                return binding.limits();
            }
        }
        return bind(limiter, rules);
    }

    private synchronized List<BoundLimit> bind(Limiter limiter, List<Policy> rules) {
        List<BoundLimit> limits;
        try {
            limits = declared.stream()
                    .map(limit -> BoundLimit.of(limit, method, limiter))
                    .toList();
        } catch (IllegalArgumentException e) {
            throw method.cannotWork(e);
        }
        Console.of(limiter).checkReloads(reloadCheck);
        List<Binding> kept = new ArrayList<>(Arrays.asList(bindings));
        kept.removeIf(old -> old.limiter().refersTo(null) || old.limiter().refersTo(limiter));
        kept.add(0, new Binding(new WeakReference<>(limiter), rules, limits));
        bindings = kept.toArray(Binding[]::new);
        return limits;
    }

    private void checkAgainst(List<Policy> policies) {
        try {
            declared.forEach(limit -> BoundLimit.checkAgainst(policies, limit, method));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("They would break @RateLimited on " + method + ": " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return method.toString();
    }
}
