package dev.headgate.internal.store.redisson;

import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisConnection;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.ConnectionsHolder;
import org.redisson.connection.MasterSlaveEntry;

/**
 * What a client knows of its masters, which Redisson's API does not tell without asking Redis.
 *
 * <p>Any question to a client that has not connected makes it connect, and blocks. So none is put before a call has been
 * answered.
 */
final class Masters {
    private final @Nullable ConnectionManager manager;
    private volatile boolean connected;

    /** Nothing is known of a client that an application has wrapped in a class of its own. */
    Masters(RedissonClient client) {
        this.manager =
                client instanceof Redisson real ? real.getCommandExecutor().getConnectionManager() : null;
    }

    void noteAnswer() {
        if (!connected) {
            connected = true;
        }
    }

    /** The pools of connections to the masters, or none if they are not known. */
    List<ConnectionsHolder<RedisConnection>> pools() {
        return connected && manager != null
                ? manager.getEntrySet().stream()
                        .map(entry -> entry.getEntry().getConnectionsHolder())
                        .toList()
                : List.of();
    }

    /** Empty if the slot has no master, or none is known. */
    String addressOf(int slot) {
        try {
            MasterSlaveEntry entry = connected && manager != null ? manager.getEntry(slot) : null;
            if (entry == null) {
                return "";
            }
            InetSocketAddress address = entry.getClient().getAddr();
            return address.getAddress().getHostAddress() + ':' + address.getPort();
        } catch (RuntimeException whileTheMasterChanges) {
            return "";
        }
    }
}
