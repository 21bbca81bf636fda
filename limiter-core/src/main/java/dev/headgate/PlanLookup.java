package dev.headgate;

import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A plan resolver as the application registered it. */
record PlanLookup(Function<String, @Nullable Plan> lookup, Duration keepFor, Duration timeout) {}
