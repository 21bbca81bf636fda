package dev.headgate.internal.engine;

import dev.headgate.Caller;
import dev.headgate.LimiterListener;
import dev.headgate.internal.config.RulesSource;
import dev.headgate.internal.resolver.PlanLookup;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that a limiter's builder was told.
 *
 * @param client a {@code RedissonClient} or a {@code LettuceSetup}; untyped, so that this class loads without either library
 * @param unusedRedisCure how to use the Redis that the application has, if it has one
 */
public record LimiterSettings(
        RulesSource rules,
        Map<String, Function<Caller, ? extends @Nullable Object>> resolvers,
        Map<String, PlanLookup> planResolvers,
        List<LimiterListener> listeners,
        @Nullable InstantSource timeSource,
        @Nullable Object client,
        @Nullable String unusedRedisCure) {}
