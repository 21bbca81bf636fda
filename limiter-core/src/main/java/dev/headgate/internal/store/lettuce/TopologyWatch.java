package dev.headgate.internal.store.lettuce;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.RemoteFailure;
import io.lettuce.core.RedisURI;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps a topology fresh: at its own pace, and soon after trouble. It also has the connections inspected. */
final class TopologyWatch {
    private static final int TICKS_PER_SECOND = 4;
    private static final long TICK_MICROS = 1_000_000 / TICKS_PER_SECOND;

    private final Topology topology;
    private final ServerConnections connections;
    private final Ticker ticker;
    private CompletableFuture<?> refreshing = CompletableFuture.completedFuture(null);
    private long ticksSinceRefresh = TICKS_PER_SECOND;
    private volatile boolean troubled;

    TopologyWatch(Topology topology, ServerConnections connections, Ticker ticker) {
        this.topology = topology;
        this.connections = connections;
        this.ticker = ticker;
    }

    void start() {
        ticker.schedule(TICK_MICROS, this::tick);
    }

    @Nullable
    RedisURI knownMasterOf(int slot) {
        return topology.masterOf(slot);
    }

    /** Waits for a refresh if the master is not known. */
    CompletableFuture<RedisURI> masterOf(int slot) {
        RedisURI known = topology.masterOf(slot);
        if (known != null) {
            return CompletableFuture.completedFuture(known);
        }
        return refresh(1).thenApply(done -> {
            RedisURI found = topology.masterOf(slot);
            if (found == null) {
                throw new RemoteFailure(
                        RemoteFailure.Kind.UNAVAILABLE,
                        "Redis cannot be reached: some slots of the Cluster have no master; see CLUSTER NODES");
            }
            return found;
        });
    }

    /** Tells that a server did not serve a slot. That is old news if the slot has another master by now. */
    void doubt(RedisURI server, int slot) {
        RedisURI master = topology.masterOf(slot);
        if (master != null && ServerUris.nameOf(master).equals(ServerUris.nameOf(server))) {
            doubt();
        }
    }

    void doubt() {
        troubled = true;
    }

    private void tick() {
        start();
        connections.inspect();
        synchronized (this) {
            ticksSinceRefresh++;
        }
        // The calls report a Redis that cannot be reached.
        Futures.onEnd(refresh(TICKS_PER_SECOND * (troubled ? 1L : topology.refreshSeconds())), (done, thrown) -> {});
    }

    /** The latest refresh, which is a new one if the last has ended and began at least so many ticks ago. */
    private synchronized CompletableFuture<?> refresh(long ticks) {
        if (refreshing.isDone() && ticksSinceRefresh >= ticks) {
            ticksSinceRefresh = 0;
            refreshing = topology.refresh(troubled);
            troubled = false;
        }
        return refreshing;
    }
}
