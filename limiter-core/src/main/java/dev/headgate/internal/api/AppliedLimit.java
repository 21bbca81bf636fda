package dev.headgate.internal.api;

import dev.headgate.Limit;
import dev.headgate.Policy;
import dev.headgate.internal.store.Reading;
import org.jspecify.annotations.Nullable;

/** A limit as it applied to a call, under a policy and a plan: what a {@code Usage} says it is about. */
public interface AppliedLimit {
    /** As in response headers. */
    String name();

    Policy policy();

    @Nullable
    String plan();

    Limit definition();

    boolean warnsAt(Reading reading);
}
