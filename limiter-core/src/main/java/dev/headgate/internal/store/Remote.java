package dev.headgate.internal.store;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The counters that all nodes share, with no defence against their being slow or gone.
 *
 * <p>Nothing here blocks, sends anything twice or keeps a deadline. A future completes when the answer comes, however
 * late, on a thread that must not be blocked; or it fails, in bounded time, with a {@link RemoteFailure}.
 */
public interface Remote extends AutoCloseable {
    /** The id of a request that will never be sent again. */
    long ONCE = 0;

    /** For how long an applied id is remembered. */
    long ID_LIFE_MICROS = 30_000_000;

    /**
     * Applies steps as {@link Store#apply} does.
     *
     * @param id {@link #ONCE}, or a random number below 2^53. Steps whose id has been applied are only read.
     * @param withinMicros steps that reach the counters later than about this long from now are not applied
     */
    CompletableFuture<Outcome> apply(List<Step> steps, long id, long withinMicros);

    /** Completes if a write to where this step's counter lives succeeds. It changes no counter. */
    CompletableFuture<Void> probe(Step near);

    /**
     * Names the server that now holds this step's counter, for a log. Counters with the same name fail together. It is
     * quick, and empty where all counters are on one server or it is not yet known.
     */
    default String shardOf(Step step) {
        return "";
    }

    @Override
    void close();
}
