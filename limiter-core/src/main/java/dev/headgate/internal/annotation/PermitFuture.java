package dev.headgate.internal.annotation;

import dev.headgate.Permit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a method's stage, and completes as it does, but only after the method's permit has been closed.
 *
 * <p>A stage runs its callbacks in no stated order. A caller that was given the method's own stage could therefore see
 * it complete, call again, and be refused for the slot that it has just finished with.
 */
public final class PermitFuture extends CompletableFuture<@Nullable Object> {
    private final CompletionStage<?> source;

    private PermitFuture(CompletionStage<?> source) {
        this.source = source;
    }

    /** What to return in place of the stage: the stage itself, unless the permit holds a slot. */
    public static CompletionStage<?> of(CompletionStage<?> stage, Permit permit) {
        if (permit.limits().stream().noneMatch(usage -> usage.limit().isConcurrent())) {
            closeAfter(stage, permit);
            return stage;
        }
        PermitFuture future = new PermitFuture(stage);
        stage.whenComplete((value, failure) -> {
            try {
                permit.close();
            } finally {
                if (failure == null) {
                    future.complete(value);
                } else {
                    future.completeExceptionally(failure);
                }
            }
        });
        return future;
    }

    /** Closes the permit when a stage that cannot be replaced completes. */
    public static void closeAfter(CompletionStage<?> stage, Permit permit) {
        stage.whenComplete((value, failure) -> permit.close());
    }

    /** Cancels the method's stage. Completing this future in any other way, as a timeout does, leaves the slot held. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        source.toCompletableFuture().cancel(mayInterruptIfRunning);
        return super.cancel(mayInterruptIfRunning);
    }
}
