package dev.headgate.internal.store.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.RemoteFailure.Kind;
import dev.headgate.internal.store.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What nodes keep in Redis beside counters: tables that each of them copies, their reports, and marks of what has been
 * done. Ids and values are ASCII with no line break, and an id has no space.
 *
 * <p>Every method waits for Redis, for two seconds at most, and throws a {@link RemoteFailure} if that has not confirmed it.
 */
public final class FleetScript {
    /** The most entries in one call. */
    public static final int PAGE = 500;

    /** Those that it needs beyond what counters do, as an ACL spells them. */
    public static final String COMMANDS = "+hget +hset +hdel +zadd +zrem +zscore +zcount +zrangebyscore +pexpire +del";

    private static final String SCRIPT = ScriptCall.resource("fleet.lua");
    private static final long WAIT_MILLIS = 2_000;

    /** How entries are written. */
    public enum Mode {
        /** All of them or, for want of room, none. */
        ALL,
        /** Those that there is room for. */
        SOME,
        /** Only in place of one that is in force. */
        END,
        /** With their own times, where Redis has nothing later. */
        RESTORE
    }

    /**
     * Of two with one id, the later counts. One that is yet to be written has no time, and its other times count from then.
     *
     * @param neededMicros until when it is kept, so that no earlier row can come back: its end, or that of one it replaced
     */
    public record Row(String id, long atMicros, long endMicros, long neededMicros, String value) {
        /** One that is yet to be written. */
        public static Row lasting(String id, long micros, String value) {
            return new Row(id, 0, micros, micros, value);
        }
    }

    /** How far a node has read a table. Only the script looks inside. */
    public record Cursor(String epoch, String after, String since) {
        public static final Cursor START = new Cursor("0", "0", "0");
    }

    /** How a page goes with what the node has read before. */
    public enum State {
        FOLLOWS,
        /** It is the table's first page: the node is new, or has been away for too long. */
        ANEW,
        /** The same, since Redis has lost changes that the node has seen. */
        LOST
    }

    public record Page(State state, Cursor next, boolean hasMore, List<Row> rows) {}

    public record Report(String node, long atMicros, String text) {}

    private final ScriptRunner runner;
    private final RedisKeys keys;
    private final Supplier<@Nullable RemoteFailure> unconnected;
    private volatile long offsetMicros = 1_000 * System.currentTimeMillis() - System.nanoTime() / 1_000;

    FleetScript(ScriptRunner runner, RedisKeys keys, Supplier<@Nullable RemoteFailure> unconnected) {
        this.runner = runner;
        this.keys = keys;
        this.unconnected = unconnected;
    }

    /** Redis's time, as of its last reply. It does not wait. */
    public long nowMicros() {
        return System.nanoTime() / 1_000 + offsetMicros;
    }

    /** The rows that were written, with their times. Null if the table has no room for them. */
    public @Nullable List<Row> write(String table, int capacity, Mode mode, List<Row> rows) {
        List<Object> lines = new ArrayList<>(List.of("write", mode, capacity));
        rows.forEach(row -> lines.addAll(List.of(row.id, row.atMicros, row.endMicros, row.neededMicros, row.value)));
        List<String> reply = run(keysOf(table), lines);
        return reply.equals(List.of("full")) ? null : rows(reply);
    }

    public Page read(String table, Cursor from) {
        List<String> reply = run(keysOf(table), List.of("read", from.epoch, from.after, from.since));
        return new Page(
                State.valueOf(reply.get(0)),
                new Cursor(reply.get(1), reply.get(2), reply.get(3)),
                Boolean.parseBoolean(reply.get(4)),
                rows(reply.subList(5, reply.size())));
    }

    private List<String> keysOf(String table) {
        return Stream.of("", ":entries", ":changes", ":ends", ":needed")
                .map(part -> keys.ofFleet(table + part))
                .toList();
    }

    private static List<Row> rows(List<String> lines) {
        return lines.stream()
                .map(line -> line.split(" ", 5))
                .map(words -> new Row(
                        words[0],
                        Long.parseLong(words[1]),
                        Long.parseLong(words[2]),
                        Long.parseLong(words[3]),
                        words[4]))
                .toList();
    }

    /** Keeps a node's report for ten seconds. Its first word must be short. */
    public void announce(String node, String report) {
        run(keysOfNodes(), List.of("announce", node, report));
    }

    /** Drops a node's report, and waits only a moment. */
    public void leave(String node) {
        run(keysOfNodes(), List.of("announce", node), 100);
    }

    public List<Report> reports() {
        return run(keysOfNodes(), List.of("nodes")).stream()
                .map(line -> line.split(" ", 3))
                .map(words -> new Report(words[0], Long.parseLong(words[1]), words[2]))
                .toList();
    }

    private List<String> keysOfNodes() {
        return List.of(keys.ofFleet("nodes"), keys.ofFleet("nodes:seen"));
    }

    /** Returns the mark that was there, which stays unless it is to be replaced. It needs no command that counters do not. */
    public @Nullable String mark(String id, String value, Duration life, boolean replace) {
        List<String> earlier =
                run(List.of(keys.ofFleet("done:" + id)), List.of("mark", value, life.toMillis(), replace));
        return earlier.isEmpty() ? null : earlier.get(0);
    }

    /** A name with which a node that does not know the caller's key can {@link #delete} the counter. */
    public String nameOf(Step step) {
        return keys.counter(step);
    }

    public void delete(String counter) {
        run(List.of(counter), List.of("delete"));
    }

    private List<String> run(List<String> names, List<?> lines) {
        return run(names, lines, WAIT_MILLIS);
    }

    private List<String> run(List<String> names, List<?> lines, long waitMillis) {
        RemoteFailure failure = unconnected.get();
        if (failure != null) {
            throw failure;
        }
        StringBuilder argument = new StringBuilder();
        lines.forEach(line -> argument.append(line).append('\n'));
        long sentMicros = System.nanoTime() / 1_000;
        List<String> reply = new String(
                        await(runner.run(SCRIPT, names, argument.toString().getBytes(US_ASCII)), waitMillis), US_ASCII)
                .lines()
                .toList();
        if (reply.get(0).equals("failed")) {
            throw failure(reply.get(1));
        }
        offsetMicros = Long.parseLong(reply.get(0)) - (sentMicros + System.nanoTime() / 1_000) / 2;
        return reply.subList(1, reply.size());
    }

    private static byte[] await(CompletableFuture<byte[]> reply, long waitMillis) {
        try {
            return reply.get(waitMillis, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw RemoteFailure.of(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RemoteFailure(Kind.UNKNOWN, "the wait for Redis was interrupted");
        } catch (TimeoutException e) {
            throw new RemoteFailure(Kind.UNKNOWN, "Redis did not answer");
        }
    }

    /** The error is the command, a colon, and what Redis said to it. */
    private RemoteFailure failure(String error) {
        if (error.contains("READONLY")) {
            runner.metReadOnly();
        }
        RemoteFailure failure = ScriptCall.failure(error, true);
        return failure.kind() == Kind.REJECTED
                ? new RemoteFailure(Kind.REJECTED, String.valueOf(failure.getMessage()), true)
                : new RemoteFailure(Kind.UNAVAILABLE, "Redis turned down " + error);
    }
}
