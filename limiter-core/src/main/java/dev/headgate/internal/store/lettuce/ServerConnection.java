package dev.headgate.internal.store.lettuce;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.RemoteFailure.Kind;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.AsyncCommand;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * One attempt to connect to a server, and the connection that comes of it. Once it is spent, another takes its place.
 *
 * <p>Every command ends in bounded time: connecting has a timeout, and a connection that owes replies and stays silent is
 * closed, which fails them.
 */
final class ServerConnection {
    /** Far longer than any caller waits, because a late answer still tells what was charged. */
    private static final long SILENCE_MICROS = 10_000_000;

    private static final long PING_MICROS = 5_000_000;

    /** Calls within this time of a failure to connect share that failure. */
    private static final long RETRY_MICROS = 100_000;

    private final LongSupplier clockMicros;
    private final CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connecting;
    private int unanswered;
    private long quietSinceMicros;
    private boolean retired;

    ServerConnection(CompletableFuture<StatefulRedisConnection<byte[], byte[]>> attempt, LongSupplier clockMicros) {
        this.clockMicros = clockMicros;
        this.connecting = attempt.handle((connection, thrown) -> {
            noteActivity();
            if (thrown != null) {
                throw LettuceFailures.ofConnecting(thrown);
            }
            return connection;
        });
    }

    private synchronized void noteActivity() {
        quietSinceMicros = clockMicros.getAsLong();
    }

    <T> CompletableFuture<T> send(AsyncCommand<byte[], byte[], T> command) {
        return send(command, false);
    }

    /** With {@code asking}, the command may use a slot that the server is still importing. */
    <T> CompletableFuture<T> send(AsyncCommand<byte[], byte[], T> command, boolean asking) {
        begin();
        return connecting
                .thenCompose(connection -> {
                    if (!connection.isOpen()) {
                        throw new RemoteFailure(Kind.UNAVAILABLE, "Redis cannot be reached: the connection has closed");
                    }
                    if (asking) {
                        connection.dispatch(Commands.asking());
                    }
                    connection.dispatch(command);
                    return command;
                })
                .whenComplete((reply, thrown) -> end());
    }

    private synchronized void begin() {
        if (unanswered++ == 0 && isConnected()) {
            noteActivity();
        }
    }

    private synchronized void end() {
        unanswered--;
        if (isConnected()) {
            noteActivity();
        }
    }

    private boolean isConnected() {
        return connecting.isDone() && !connecting.isCompletedExceptionally();
    }

    /** Whether new commands need a new connection. */
    synchronized boolean isSpent() {
        if (retired || !connecting.isDone()) {
            return retired;
        }
        return isConnected() ? !connecting.join().isOpen() : quietMicros() > RETRY_MICROS;
    }

    /** Has it closed once no command waits on it. */
    synchronized void retire() {
        retired = true;
    }

    private long quietMicros() {
        return clockMicros.getAsLong() - quietSinceMicros;
    }

    /** Closes a connection that is spent or silent, and tries one that is idle. Returns whether nothing is left of it. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing fails the commands, which is how it is seen.
    boolean inspect() {
        if (!isConnected()) {
            return connecting.isCompletedExceptionally() && isSpent();
        }
        boolean closed;
        boolean idle;
        synchronized (this) {
            closed = !connecting.join().isOpen() || (unanswered == 0 ? retired : quietMicros() > SILENCE_MICROS);
            retired |= closed;
            idle = unanswered == 0 && quietMicros() > PING_MICROS;
        }
        if (closed) {
            connecting.join().closeAsync();
        } else if (idle) {
            Futures.onEnd(send(Commands.ping()), (pong, thrown) -> {});
        }
        return closed;
    }
}
