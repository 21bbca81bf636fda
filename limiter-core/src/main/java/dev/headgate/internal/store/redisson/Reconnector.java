package dev.headgate.internal.store.redisson;

import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.store.redis.ReadOnlyRounds;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.redisson.client.RedisConnection;
import org.redisson.connection.ConnectionsHolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces connections that lead to a read-only server. After a failover behind a stable address, only a new connection
 * reaches the new primary.
 *
 * <p>A connection leaves its pool as an idle one does, and is closed only when no command waits on it. So no command is cut
 * off or sent again, be it ours or the application's. The pool opens another when it next needs one. A connection that is
 * lent out just then leaves when it is back.
 */
final class Reconnector {
    private static final Logger LOG = LoggerFactory.getLogger(Reconnector.class);

    private static final long LOOK_EVERY_MICROS = 2_000;

    private final Supplier<List<ConnectionsHolder<RedisConnection>>> pools;
    private final ReadOnlyRounds rounds;
    private final LogThrottle errors = new LogThrottle();

    Reconnector(Supplier<List<ConnectionsHolder<RedisConnection>>> pools, LongSupplier clockMicros) {
        this.pools = pools;
        this.rounds = new ReadOnlyRounds(clockMicros);
    }

    void metReadOnly() {
        int round = rounds.begin();
        if (round == 0) {
            return;
        }
        if (!retireConnections()) {
            report(
                    "Redis is read-only, and Headgate cannot replace the connections of this RedissonClient. If there was a"
                            + " failover, run CLIENT KILL TYPE normal on the former primary. To have Headgate follow"
                            + " failovers, give it redis.url or redis.config in place of the client");
        } else if (round >= ReadOnlyRounds.ROUNDS_TO_REPORT) {
            report(ReadOnlyRounds.REPORT + "; and if that is a host name, leave Redisson's dnsMonitoringInterval on");
        }
    }

    private boolean retireConnections() {
        try {
            List<ConnectionsHolder<RedisConnection>> known = pools.get();
            for (ConnectionsHolder<RedisConnection> pool : known) {
                for (RedisConnection connection : List.copyOf(pool.getAllConnections())) {
                    retire(pool, connection, ReadOnlyRounds.PACE_MICROS / LOOK_EVERY_MICROS);
                }
            }
            return !known.isEmpty();
        } catch (RuntimeException | LinkageError e) {
            LOG.debug("Redisson's connections could not be replaced", e);
            return false;
        }
    }

    /** One that is lent out for longer than the looks last, as to a blocking command, is left for the next round. */
    @SuppressWarnings("FutureReturnValueIgnored") // If the client shuts down first, that closes the connection.
    private static void retire(ConnectionsHolder<RedisConnection> pool, RedisConnection connection, long looks) {
        if (pool.remove(connection)) {
            closeWhenIdle(connection);
        } else if (looks > 0 && !connection.isClosed()) {
            Runnable again = () -> retire(pool, connection, looks - 1);
            connection.getChannel().eventLoop().schedule(again, LOOK_EVERY_MICROS, TimeUnit.MICROSECONDS);
        }
    }

    /** It waits first, since a small pool takes a connection back before the command has been written to it. */
    @SuppressWarnings("FutureReturnValueIgnored") // If the client shuts down first, that closes the connection.
    private static void closeWhenIdle(RedisConnection connection) {
        Runnable look = () -> {
            if (connection.getCurrentCommandData() == null) {
                connection.closeIdleAsync();
            } else {
                closeWhenIdle(connection);
            }
        };
        connection.getChannel().eventLoop().schedule(look, ReadOnlyRounds.PACE_MICROS, TimeUnit.MICROSECONDS);
    }

    private void report(String message) {
        if (errors.isDue()) {
            LOG.error(message);
        }
    }
}
