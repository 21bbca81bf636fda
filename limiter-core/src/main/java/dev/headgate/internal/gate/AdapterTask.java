package dev.headgate.internal.gate;

import dev.headgate.Gate;
import java.io.IOException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Marks a task that is Headgate's own. It reports every answer, so the advice for an application's tasks is not given. */
interface AdapterTask {
    /** Runs on its caller's thread. */
    interface Blocking<T> extends AdapterTask, Gate.Task<T, IOException> {
        /** Whether the caller has given up without an interrupt. It is asked again and again while the call waits. */
        boolean isCancelled();
    }

    /** Does not block. */
    interface Async<T extends @Nullable Object> extends AdapterTask, Function<Gate.Attempt, CompletionStage<T>> {}
}
