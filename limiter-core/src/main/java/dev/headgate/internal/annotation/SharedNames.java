package dev.headgate.internal.annotation;

import dev.headgate.Limit;
import dev.headgate.Limiter;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * The names that annotations have chosen, for each limiter. A counter is named by its window and algorithm too, so two
 * methods that differ in those would seem to share a limit and would not.
 */
final class SharedNames {
    private static final Map<Limiter, Map<String, Claim>> CLAIMS = new WeakHashMap<>();

    private record Claim(Limit shape, String description) {}

    private SharedNames() {}

    /** Throws an {@link IllegalArgumentException} if the limit's name already means something else. */
    static synchronized void claim(Limiter limiter, DeclaredLimit limit, LimitedMethod method) {
        Limit shape = limit.shape();
        if (shape == null) {
            return;
        }
        String name = limit.name();
        if (limiter.policies().stream().anyMatch(policy -> policy.name().equals(name))) {
            throw new IllegalArgumentException("the rules have a policy named \"" + name + "\"; use it with policy = \""
                    + name + "\", or choose another name");
        }
        Claim mine = new Claim(shape, limit.annotation().window() + ", " + shape.algorithm() + " on " + method);
        Claim first = CLAIMS.computeIfAbsent(limiter, unused -> new HashMap<>()).putIfAbsent(name, mine);
        if (first != null && !first.shape().equals(shape)) {
            throw new IllegalArgumentException("limits named \"" + name + "\" share their counters, so they need the"
                    + " same window and algorithm, but there are " + first.description() + " and "
                    + mine.description());
        }
    }
}
