package dev.headgate.internal.store.tier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.concurrent.SimulatedTime;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** One node's shared store on simulated time, with a timeout of 100 ms. */
public final class TierRig {
    public static final long SECOND = 1_000_000;
    public static final long DAY = 86_400 * SECOND;
    public static final String KEY = "k";

    public final SimulatedTime time;
    public final SimulatedRedis redis;
    public final SimulatedRedis.Connection link;
    public final Store store;
    private final int nodes;

    public TierRig(int nodes) {
        this(nodes, true);
    }

    public TierRig(int nodes, boolean reachable) {
        this(new SimulatedTime(), null, nodes, reachable);
    }

    private TierRig(SimulatedTime time, SimulatedRedis shared, int nodes, boolean reachable) {
        this.time = time;
        this.redis = shared == null ? new SimulatedRedis(time) : shared;
        this.link = redis.connect();
        this.nodes = nodes;
        this.store = SharedStore.over(link, time, time::epochMicros, 100_000, nodes, 10_000, reachable);
    }

    public TierRig anotherNode() {
        return new TierRig(time, redis, nodes, true);
    }

    public static Meter.Builder daily(long amount) {
        return Meter.of("daily", Meter.Kind.FIXED_WINDOW, amount, DAY);
    }

    public static Meter.Builder bucket(long amount, long windowMicros) {
        return Meter.of("bucket", Meter.Kind.BUCKET, amount, windowMicros);
    }

    /** Lets time pass, a millisecond at a time, until the call is answered. */
    public Outcome apply(Step... steps) {
        CompletableFuture<Outcome> answer = store.apply(List.of(steps));
        for (int millis = 0; millis < 150 && !answer.isDone(); millis++) {
            time.advanceMillis(1);
        }
        assertThat(answer).isCompleted();
        return answer.join();
    }

    public Outcome take(Meter meter, long cost) {
        return apply(Step.take(meter, KEY, cost));
    }

    public long granted(Meter meter, int calls) {
        return IntStream.range(0, calls).filter(i -> take(meter, 1).applied()).count();
    }

    public Outcome refund(Outcome taken, long amount) {
        Reading reading = taken.readings().get(0);
        return apply(Step.refund(reading.meter(), KEY, amount, reading.receipt()));
    }

    /** Takes an estimate, whose charge is reserved. */
    public Outcome reserve(Meter meter, long estimate) {
        return apply(Step.take(meter, KEY, estimate).reserving());
    }

    public Outcome settle(Outcome reserved, long real) {
        return apply(settlement(reserved.readings().get(0), KEY, real));
    }

    /** The step with which a permit settles an estimate. */
    public static Step settlement(Reading taken, String key, long real) {
        long estimate = taken.receipt().amount();
        Step change = real < estimate
                ? Step.refund(taken.meter(), key, estimate - real, taken.receipt())
                : Step.record(taken.meter(), key, real - estimate);
        return change.releasing(taken.reservation());
    }

    public long usedInRedis(Meter meter) {
        return redis.used(meter, KEY);
    }

    /** Takes Redis away, and makes enough calls for the breaker to open. */
    public void beginOutage() {
        link.set(SimulatedRedis.Fate.DOWN);
        while (store.status().outage() == null) {
            apply(Step.peek(daily(1).build(), "other"));
        }
    }

    public void endOutage() {
        link.set(SimulatedRedis.Fate.PROMPT);
        time.advanceMillis(600);
    }
}
