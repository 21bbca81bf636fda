package dev.headgate.internal.store.lettuce;

import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One server, or a master among its replicas. After trouble, the next in the list is tried. */
final class ListedServers implements Topology {
    private final List<RedisURI> servers;
    private volatile int inUse;

    ListedServers(List<RedisURI> servers) {
        this.servers = servers.stream().map(ServerUris::copyOf).toList();
    }

    @Override
    public RedisURI masterOf(int slot) {
        return servers.get(inUse);
    }

    @Override
    public synchronized CompletableFuture<?> refresh(boolean afterTrouble) {
        if (afterTrouble) {
            inUse = (inUse + 1) % servers.size();
        }
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public int refreshSeconds() {
        return Integer.MAX_VALUE;
    }
}
