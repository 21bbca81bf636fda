package dev.headgate.internal.resolver;

import dev.headgate.Plan;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A plan resolver as the application registered it. */
public record PlanLookup(Function<String, @Nullable Plan> lookup, Duration keepFor, Duration timeout) {}
