package dev.headgate.internal.store.redis;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** All that Headgate needs of a Redis client. */
public interface ScriptRunner extends AutoCloseable {
    /**
     * Runs a script at most once, on the master that holds the keys. Until one call has succeeded, a call may block
     * while the client connects.
     *
     * @return the string that the script returned; or, in bounded time, a {@code RemoteFailure} or a {@link TryAgain}
     */
    CompletableFuture<byte[]> run(String script, List<String> keys, byte[] argument);

    /** Whether the keys of one call must be in one Cluster slot. */
    boolean clustered();

    /** The Cluster slot of a key. */
    int slot(String key);

    /**
     * The address of the master that holds a key's slot. It is empty off Cluster and while that is not known, and it never
     * blocks or throws.
     */
    String shard(String key);

    @Override
    void close();

    /** The script did not run, because its slot is on the way to another node. */
    final class TryAgain extends RuntimeException {
        private static final long serialVersionUID = 1;

        public TryAgain() {
            super(null, null, false, false);
        }
    }
}
