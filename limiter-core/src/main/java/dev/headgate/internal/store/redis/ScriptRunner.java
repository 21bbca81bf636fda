package dev.headgate.internal.store.redis;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** All that Headgate needs of a Redis client. */
public interface ScriptRunner extends AutoCloseable {
    /**
     * Runs a script at most once, on the master that holds the keys. Until one call has succeeded, a call may block
     * while the client connects.
     *
     * @return the string that the script returned; or, in bounded time, a {@code RemoteFailure}, a {@link TryAgain} or a
     *     {@link CrossSlot}
     */
    CompletableFuture<byte[]> run(String script, List<String> keys, byte[] argument);

    /** Whether the client is set up for a Cluster, so that the keys of one call must be in one slot. */
    boolean clustered();

    /** The Cluster slot of a key. */
    int slot(String key);

    /**
     * The address of the master that holds a key's slot. It is empty off Cluster and while that is not known, and it never
     * blocks or throws.
     */
    String shard(String key);

    /**
     * Tells that a write met a read-only server, so that later calls may go over new connections. Calls that are on their
     * way are left to end. It is paced, and never blocks or throws.
     */
    void metReadOnly();

    @Override
    void close();

    /** The script did not run, because its keys are in several slots of a sharded Redis. */
    final class CrossSlot extends RuntimeException {
        private static final long serialVersionUID = 1;

        public CrossSlot() {
            super(null, null, false, false);
        }
    }

    /** The script did not run, because its slot is on the way to another node. */
    final class TryAgain extends RuntimeException {
        private static final long serialVersionUID = 1;

        public TryAgain() {
            super(null, null, false, false);
        }
    }
}
