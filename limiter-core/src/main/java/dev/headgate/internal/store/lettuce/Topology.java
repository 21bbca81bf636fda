package dev.headgate.internal.store.lettuce;

import io.lettuce.core.RedisURI;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Which server takes the writes for a slot. No method blocks. */
interface Topology {
    /** Null while none is known. */
    @Nullable
    RedisURI masterOf(int slot);

    /** Finds the masters anew. One refresh runs at a time. */
    CompletableFuture<?> refresh(boolean afterTrouble);

    /** How many seconds pass between refreshes while there is no trouble. */
    int refreshSeconds();
}
