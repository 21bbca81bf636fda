package dev.headgate.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.concurrent.SimulatedTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** One node's shared store on simulated time, with a timeout of 100 ms. */
final class TierRig {
    static final long SECOND = 1_000_000;
    static final long DAY = 86_400 * SECOND;
    static final String KEY = "k";

    final SimulatedTime time;
    final SimulatedRedis redis;
    final SimulatedRedis.Connection link;
    final Store store;
    private final int nodes;

    TierRig(int nodes) {
        this(nodes, true);
    }

    TierRig(int nodes, boolean reachable) {
        this(new SimulatedTime(), null, nodes, reachable);
    }

    private TierRig(SimulatedTime time, SimulatedRedis shared, int nodes, boolean reachable) {
        this.time = time;
        this.redis = shared == null ? new SimulatedRedis(time) : shared;
        this.link = redis.connect();
        this.nodes = nodes;
        this.store = SharedStore.over(link, time, time::epochMicros, 100_000, nodes, 10_000, reachable);
    }

    TierRig anotherNode() {
        return new TierRig(time, redis, nodes, true);
    }

    static Meter.Builder daily(long amount) {
        return Meter.of("daily", Meter.Kind.FIXED_WINDOW, amount, DAY);
    }

    static Meter.Builder bucket(long amount, long windowMicros) {
        return Meter.of("bucket", Meter.Kind.BUCKET, amount, windowMicros);
    }

    /** Lets time pass, a millisecond at a time, until the call is answered. */
    Outcome apply(Step... steps) {
        CompletableFuture<Outcome> answer = store.apply(List.of(steps));
        for (int millis = 0; millis < 150 && !answer.isDone(); millis++) {
            time.advanceMillis(1);
        }
        assertThat(answer).isCompleted();
        return answer.join();
    }

    Outcome take(Meter meter, long cost) {
        return apply(Step.take(meter, KEY, cost));
    }

    long granted(Meter meter, int calls) {
        return IntStream.range(0, calls).filter(i -> take(meter, 1).applied()).count();
    }

    Outcome refund(Outcome taken, long amount) {
        Reading reading = taken.readings().get(0);
        return apply(Step.refund(reading.meter(), KEY, amount, reading.receipt()));
    }

    long usedInRedis(Meter meter) {
        return redis.used(meter, KEY);
    }

    /** Takes Redis away, and makes enough calls for the breaker to open. */
    void beginOutage() {
        link.set(SimulatedRedis.Fate.DOWN);
        for (int i = 0; i < CircuitBreaker.FAILURES_TO_OPEN; i++) {
            apply(Step.peek(daily(1).build(), "other"));
        }
    }

    void endOutage() {
        link.set(SimulatedRedis.Fate.PROMPT);
        time.advanceMillis(600);
    }
}
