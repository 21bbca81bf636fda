package dev.headgate.internal.concurrent;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Continuations that nobody waits for, so that a fault in one is logged and not lost. */
public final class Futures {
    private static final Logger LOG = LoggerFactory.getLogger(Futures.class);

    private Futures() {}

    /** For a future that is not expected to fail. */
    public static <T> void onSuccess(CompletableFuture<T> future, Consumer<T> action) {
        onEnd(future, (value, failure) -> {
            if (failure == null) {
                action.accept(value);
            } else {
                log(failure);
            }
        });
    }

    /** Runs with the value or with the failure, which is not wrapped. */
    @SuppressWarnings("FutureReturnValueIgnored") // The handler lets nothing escape.
    public static <T extends @Nullable Object> void onEnd(
            CompletableFuture<T> future, BiConsumer<T, @Nullable Throwable> action) {
        future.handle((value, failure) -> {
            try {
                action.accept(value, failure == null ? null : unwrap(failure));
            } catch (Throwable e) {
                log(e);
            }
            return null;
        });
    }

    /** The failure without the wrapper that a dependent stage puts around it. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    private static void log(Throwable failure) {
        LOG.error("A background task failed", failure);
    }
}
