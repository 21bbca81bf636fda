package dev.headgate.internal.store.redis;

import dev.headgate.internal.concurrent.SystemTicker;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.RemoteFailure.Kind;
import dev.headgate.internal.store.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Counters in Redis.
 *
 * <p>A client may block while it first connects, so a thread of our own makes the first call, again and again until one
 * succeeds. That call also sets the estimate of Redis's clock. Until then, requests fail at once with its reason.
 */
public final class RedisRemote implements Remote {
    private static final long MAX_WITHIN_MICROS = TimeUnit.DAYS.toMicros(1);
    private static final long PROBE_WITHIN_MICROS = 10_000_000;
    private static final int PROBE_LIFE_MILLIS = 1_000;
    private static final int ID_LIFE_MILLIS = (int) (ID_LIFE_MICROS / 1_000);
    private static final long FIRST_RECONNECT_MILLIS = 100;
    private static final long LAST_RECONNECT_MILLIS = 1_000;

    private final ScriptRunner runner;
    private final RedisKeys keys;
    private final SystemTicker ticker = new SystemTicker("headgate-redis-timer");
    private final Dispatcher dispatcher;
    private final Thread connector = new Thread(null, this::connect, "headgate-redis-connect", 0, false);
    private final CountDownLatch settled = new CountDownLatch(1);
    private volatile @Nullable RemoteFailure unconnected =
            new RemoteFailure(Kind.UNAVAILABLE, "Redis has not answered yet");
    private volatile boolean closed;

    private RedisRemote(ScriptRunner runner, String prefix, long patienceMicros) {
        this.runner = runner;
        this.keys = new RedisKeys(prefix);
        this.dispatcher = new Dispatcher(runner, ticker, patienceMicros);
    }

    /**
     * Starts to connect in the background. The result owns the runner.
     *
     * @param patienceMicros the longest that a request waits for the answer to an earlier call before it is sent
     */
    public static RedisRemote open(ScriptRunner runner, String prefix, long patienceMicros) {
        RedisRemote remote = new RedisRemote(runner, prefix, patienceMicros);
        remote.connector.setDaemon(true);
        remote.connector.start();
        return remote;
    }

    /** Waits until Redis has taken a write or rejected the set-up, and returns what stands in the way, if anything. */
    public @Nullable RemoteFailure awaitConnection(Duration patience) {
        try {
            settled.await(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return unconnected;
    }

    private void connect() {
        try {
            long pause = FIRST_RECONNECT_MILLIS;
            while (!closed && !handshake()) {
                Thread.sleep(pause);
                pause = Math.min(LAST_RECONNECT_MILLIS, 2 * pause);
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean handshake() throws InterruptedException {
        try {
            List<String> names = new ArrayList<>(List.of(newMarker(keys.inSlotOf('-'))));
            if (!runner.clustered()) {
                // The script ignores this key. A Cluster that was taken for one server turns it down now, not later.
                names.add(keys.inSlotOf('_'));
            }
            write(names).get();
            unconnected = null;
            settled.countDown();
            return true;
        } catch (ExecutionException e) {
            RemoteFailure failure = RemoteFailure.of(e.getCause() == null ? e : e.getCause());
            boolean rejected = failure.kind() == Kind.REJECTED;
            unconnected =
                    rejected ? failure : new RemoteFailure(Kind.UNAVAILABLE, String.valueOf(failure.getMessage()));
            if (rejected) {
                settled.countDown();
            }
            return false;
        }
    }

    @Override
    public CompletableFuture<Outcome> apply(List<Step> steps, long id, long withinMicros) {
        RemoteFailure failure = unconnected;
        if (failure != null) {
            return CompletableFuture.failedFuture(failure);
        }
        if (steps.isEmpty()) {
            return CompletableFuture.completedFuture(new Outcome(true, false, List.of()));
        }
        long deadlineMicros = ticker.micros() + Math.min(MAX_WITHIN_MICROS, withinMicros);
        List<String> names = names(steps);
        if (steps.size() > 1 && runner.clustered()) {
            Map<Integer, List<Integer>> slots = new LinkedHashMap<>();
            for (int i = 0; i < names.size(); i++) {
                slots.computeIfAbsent(runner.slot(names.get(i)), slot -> new ArrayList<>())
                        .add(i);
            }
            if (slots.size() > 1) {
                return new CrossSlotRequest(this::send, steps, slots.values(), id, deadlineMicros).start();
            }
        }
        return send(steps, names, id, false, deadlineMicros);
    }

    /** The list has room for a marker. */
    private List<String> names(List<Step> steps) {
        List<String> names = new ArrayList<>(steps.size() + 1);
        for (Step step : steps) {
            names.add(keys.counter(step));
        }
        return names;
    }

    private CompletableFuture<Outcome> send(List<Step> steps, long id, boolean onlyCheck, long deadlineMicros) {
        return send(steps, names(steps), id, onlyCheck, deadlineMicros);
    }

    private CompletableFuture<Outcome> send(
            List<Step> steps, List<String> names, long id, boolean onlyCheck, long deadlineMicros) {
        if (id != ONCE) {
            names.add(keys.marker(names.get(0), id));
        }
        int markerMillis = id == ONCE ? 0 : ID_LIFE_MILLIS;
        return dispatcher.submit(
                new ScriptRequest(steps, names, markerMillis, onlyCheck, deadlineMicros, new CompletableFuture<>()));
    }

    @Override
    public CompletableFuture<Void> probe(Step near) {
        RemoteFailure failure = unconnected;
        return failure == null
                ? write(List.of(newMarker(keys.counter(near)))).thenAccept(done -> {})
                : CompletableFuture.failedFuture(failure);
    }

    @Override
    public String shardOf(Step step) {
        return runner.clustered() ? runner.shard(keys.inSlotOf(step)) : "";
    }

    private String newMarker(String near) {
        return keys.marker(near, ThreadLocalRandom.current().nextLong(ScriptCall.ID_MASK));
    }

    /** A request with no steps and a new id writes its marker and nothing else. */
    private CompletableFuture<Outcome> write(List<String> names) {
        long deadlineMicros = ticker.micros() + PROBE_WITHIN_MICROS;
        return dispatcher.submit(new ScriptRequest(
                List.of(), names, PROBE_LIFE_MILLIS, false, deadlineMicros, new CompletableFuture<>()));
    }

    @Override
    public void close() {
        closed = true;
        dispatcher.close();
        connector.interrupt();
        runner.close();
        ticker.close();
        try {
            connector.join(2_000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
