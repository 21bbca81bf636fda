package dev.headgate.internal.store.lettuce;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.netty.Redeployment;
import dev.headgate.internal.store.redis.ReadOnlyRounds;
import dev.headgate.internal.store.redis.ScriptDigests;
import dev.headgate.internal.store.redis.ScriptRunner;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs scripts through Lettuce.
 *
 * <p>A script is sent a second time only after NOSCRIPT, MOVED or ASK, with which Redis says that it did not run.
 */
public final class LettuceRunner implements ScriptRunner {
    private static final Logger LOG = LoggerFactory.getLogger(LettuceRunner.class);
    private static final int MAX_REDIRECTIONS = 5;

    private final boolean clustered;
    private final OwnLettuce lettuce;
    private final ServerConnections connections;
    private final TopologyWatch topology;
    private final ReadOnlyRounds rounds;
    private final ScriptDigests digests = new ScriptDigests();
    private final LogThrottle errors = new LogThrottle();

    private LettuceRunner(LettuceSetup setup) {
        clustered = setup.clustered;
        lettuce = new OwnLettuce(setup);
        connections = new ServerConnections(lettuce);
        rounds = new ReadOnlyRounds(lettuce.ticker()::micros);
        topology = new TopologyWatch(topologyOf(setup), connections, lettuce.ticker());
        topology.start();
    }

    /** A client of our own, set up like the application's. It connects on its first call. */
    public static ScriptRunner open(LettuceSetup setup) {
        return Redeployment.leavingNoThreadLocals(() -> new LettuceRunner(setup));
    }

    private Topology topologyOf(LettuceSetup setup) {
        if (setup.clustered) {
            return new ClusterTopology(setup.servers, connections, lettuce.ticker());
        }
        return setup.hasSentinels()
                ? new SentinelTopology(setup.servers.get(0), connections, lettuce.ticker())
                : new ListedServers(setup.servers);
    }

    @Override
    public CompletableFuture<byte[]> run(String script, List<String> keys, byte[] argument) {
        return Redeployment.leavingNoThreadLocals(() -> new Run(script, keys, argument).start());
    }

    /** One call of a script, on its way to the master that takes it. */
    private final class Run {
        private final String script;
        private final List<String> keys;
        private final byte[] argument;
        private final int slot;
        private final CompletableFuture<byte[]> reply = new CompletableFuture<>();
        private int redirections;

        Run(String script, List<String> keys, byte[] argument) {
            this.script = script;
            this.keys = keys;
            this.argument = argument;
            this.slot = clustered ? slot(keys.get(0)) : 0;
        }

        CompletableFuture<byte[]> start() {
            Futures.onEnd(
                    topology.masterOf(slot).thenCompose(master -> send(master, false, false)), (value, thrown) -> {
                        if (thrown == null) {
                            reply.complete(value == null ? new byte[0] : value);
                        } else {
                            reply.completeExceptionally(LettuceFailures.translate(thrown));
                        }
                    });
            return reply;
        }

        private CompletableFuture<byte[]> send(RedisURI server, boolean asking, boolean inFull) {
            CommandType type = inFull ? CommandType.EVAL : CommandType.EVALSHA;
            return connections
                    .to(server)
                    .send(Commands.script(type, inFull ? script : digests.of(script), keys, argument), asking)
                    .exceptionallyCompose(thrown -> {
                        String error = LettuceFailures.replyOf(thrown);
                        if (error.startsWith("NOSCRIPT") && !inFull) {
                            return send(server, asking, true);
                        }
                        if (clustered && LettuceFailures.isRedirection(error)) {
                            return follow(error, server);
                        }
                        if (error.startsWith("READONLY")) {
                            metReadOnly();
                        } else if (LettuceFailures.translate(thrown) instanceof RemoteFailure) {
                            topology.doubt(server, slot);
                        }
                        return CompletableFuture.failedFuture(thrown);
                    });
        }

        private CompletableFuture<byte[]> follow(String redirection, RedisURI from) {
            boolean moved = redirection.startsWith("MOVED");
            if (moved) {
                topology.doubt(from, slot);
            }
            String address = redirection.substring(redirection.lastIndexOf(' ') + 1);
            return ++redirections > MAX_REDIRECTIONS
                    ? CompletableFuture.failedFuture(new TryAgain())
                    : send(ClusterTopology.nodeAt(address, from), !moved, false);
        }
    }

    @Override
    public boolean clustered() {
        return clustered;
    }

    @Override
    public int slot(String key) {
        return SlotHash.getSlot(key);
    }

    @Override
    public String shard(String key) {
        RedisURI master = clustered ? topology.knownMasterOf(slot(key)) : null;
        return master == null ? "" : ServerUris.nameOf(master);
    }

    @Override
    public void metReadOnly() {
        int round = rounds.begin();
        if (round == 0) {
            return;
        }
        topology.doubt();
        if (!clustered) {
            // After a failover behind a stable address, only a new connection reaches the new primary.
            connections.keepOnly(List.of());
        }
        if (round >= ReadOnlyRounds.ROUNDS_TO_REPORT && errors.isDue()) {
            LOG.error(ReadOnlyRounds.REPORT);
        }
    }

    @Override
    public void close() {
        Redeployment.leavingNoThreadLocals(() -> {
            lettuce.close();
            return this;
        });
    }
}
