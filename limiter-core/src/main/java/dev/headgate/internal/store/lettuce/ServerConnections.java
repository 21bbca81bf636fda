package dev.headgate.internal.store.lettuce;

import io.lettuce.core.RedisURI;
import java.util.Collection;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** One connection to each server that is in use, opened when it is first needed and again when it is spent. */
final class ServerConnections {
    private final OwnLettuce lettuce;
    private final Map<String, ServerConnection> current = new ConcurrentHashMap<>();

    /** With those that have been replaced, until they are closed. */
    private final Queue<ServerConnection> all = new ConcurrentLinkedQueue<>();

    ServerConnections(OwnLettuce lettuce) {
        this.lettuce = lettuce;
    }

    ServerConnection to(RedisURI server) {
        return current.compute(ServerUris.nameOf(server), (name, known) -> {
            if (known != null && !known.isSpent()) {
                return known;
            }
            ServerConnection fresh = new ServerConnection(lettuce.connect(server), lettuce.ticker()::micros);
            all.add(fresh);
            return fresh;
        });
    }

    /** Lets the commands on the connections to all other servers end, and then closes those. */
    void keepOnly(Collection<String> names) {
        current.forEach((name, connection) -> {
            if (!names.contains(name) && current.remove(name, connection)) {
                connection.retire();
            }
        });
    }

    void inspect() {
        all.removeIf(ServerConnection::inspect);
    }
}
