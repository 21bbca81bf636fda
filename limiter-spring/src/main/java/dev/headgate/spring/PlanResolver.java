package dev.headgate.spring;

import dev.headgate.Plan;
import org.jspecify.annotations.Nullable;

/**
 * A bean that a policy can name as its {@code plan}, by the bean's name. It may itself depend on the limiter.
 *
 * @see dev.headgate.LimiterBuilder#planResolver(String, java.util.function.Function)
 */
@FunctionalInterface
public interface PlanResolver {
    /** The plan of the customer with this key, or null for none. It runs on the limiter's threads, and is cached. {@link dev.headgate.JoinedKey#parts} reads a key that joins several sources. */
    @Nullable
    Plan planOf(String key);
}
