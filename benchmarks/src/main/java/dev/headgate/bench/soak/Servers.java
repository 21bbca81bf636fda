package dev.headgate.bench.soak;

import static org.awaitility.Awaitility.await;

import dev.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** A master, its replica and a Sentinel, and the faults that they can have. */
final class Servers implements AutoCloseable {
    private static final String NAME = "soak";

    private final List<RedisServer> started = new CopyOnWriteArrayList<>();
    private final RedisServer sentinel = launch("--sentinel");
    private RedisServer master = launch("--repl-diskless-sync-delay", "0");
    private RedisServer replica = launchReplica();

    static void until(String what, Callable<Boolean> condition) {
        await(what)
                .atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(50))
                .until(condition);
    }

    private RedisServer launch(String... options) {
        RedisServer server = RedisServer.start(options);
        started.add(server);
        return server;
    }

    private RedisServer launchReplica() {
        return launch("--repl-diskless-sync-delay", "0", "--replicaof", "127.0.0.1", port(master));
    }

    private static String port(RedisServer server) {
        return Integer.toString(server.port());
    }

    /** Sentinel is told to be patient, so that a stall starts no failover, which would lose writes. */
    void monitor() {
        awaitLink();
        sentinel.cli("sentinel", "monitor", NAME, "127.0.0.1", port(master), "1");
        sentinel.cli("sentinel", "set", NAME, "failover-timeout", "3000");
        failOverAfter(600_000);
    }

    private void failOverAfter(int millis) {
        sentinel.cli("sentinel", "set", NAME, "down-after-milliseconds", Integer.toString(millis));
    }

    private void awaitLink() {
        until("the replica's link", () -> replica.cli("info", "replication").contains("master_link_status:up"));
    }

    String redissonFile() {
        return """
                sentinelServersConfig:
                  masterName: %s
                  sentinelAddresses: ["%s"]
                  checkSentinelsList: false
                """.formatted(NAME, sentinel.url());
    }

    void stall(long millis) throws InterruptedException {
        master.freeze();
        try {
            Thread.sleep(millis);
        } finally {
            master.thaw();
        }
    }

    void beFull(long millis) throws InterruptedException {
        master.cli("config", "set", "maxmemory", "1");
        try {
            Thread.sleep(millis);
        } finally {
            master.cli("config", "set", "maxmemory", "0");
        }
    }

    /**
     * Kills the master, and waits until Sentinel has promoted the replica. Writes are paused first until the replica has
     * them all, so replication loses none, and what is missing afterwards was lost by a node.
     */
    void failOver() {
        until(
                "Sentinel's sight of the replica",
                () -> sentinel.cli("sentinel", "replicas", NAME).contains("master-link-status\nok"));
        String paused = master.cli("client", "pause", "120000", "write");
        if (!paused.equals("OK")) {
            throw new IllegalStateException("writes cannot be paused: " + paused);
        }
        double written = master.figure("master_repl_offset");
        until("the last write to reach the replica", () -> replica.figure("slave_repl_offset") >= written);
        master.kill();
        failOverAfter(1_000);
        until(
                "the failover",
                () -> sentinel.cli("sentinel", "master", NAME).matches("(?s).*\nport\n" + port(replica) + "\n.*"));
        failOverAfter(600_000);
        master = replica;
        replica = launchReplica();
        awaitLink();
        // It forgets the dead server, and finds the new replica at once.
        sentinel.cli("sentinel", "reset", NAME);
    }

    @Override
    public synchronized void close() {
        started.forEach(RedisServer::close);
        started.clear();
    }
}
