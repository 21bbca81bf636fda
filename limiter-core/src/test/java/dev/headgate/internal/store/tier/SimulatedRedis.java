package dev.headgate.internal.store.tier;

import dev.headgate.internal.concurrent.SimulatedTime;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Remote;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.memory.MemoryStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Shared counters in a {@link MemoryStore}, behind connections whose shards can each be slow, lossy, full or down. */
public final class SimulatedRedis {
    /** What becomes of one request. A null failure means that the reply arrives. */
    public record Fate(long outMicros, long backMicros, boolean arrives, RemoteFailure.Kind failure, boolean full) {
        public Fate(long outMicros, long backMicros, boolean arrives, RemoteFailure.Kind failure) {
            this(outMicros, backMicros, arrives, failure, false);
        }

        /** Redis turns down the write, as at {@code maxmemory}. */
        public static final Fate FULL = new Fate(300, 300, false, RemoteFailure.Kind.UNAVAILABLE, true);

        public static final Fate PROMPT = slow(0, 0);
        public static final Fate DOWN = failing(RemoteFailure.Kind.UNAVAILABLE);
        public static final Fate REPLY_LOST = new Fate(0, 2_000_000, true, RemoteFailure.Kind.UNKNOWN);
        public static final Fate REQUEST_LOST = new Fate(0, 2_000_000, false, RemoteFailure.Kind.UNKNOWN);

        public static Fate slow(long outMicros, long backMicros) {
            return new Fate(outMicros, backMicros, true, null);
        }

        public static Fate failing(RemoteFailure.Kind kind) {
            return new Fate(0, 0, false, kind);
        }
    }

    /** Hears of each request as it takes effect, or with a null outcome if it is lost on the way. */
    interface Observer {
        void saw(List<Step> steps, Outcome outcome, Fate fate);
    }

    private final SimulatedTime time;
    private final MemoryStore counters;
    private final Map<String, Long> idsApplied = new HashMap<>();

    SimulatedRedis(SimulatedTime time) {
        this.time = time;
        this.counters = new MemoryStore(time::epochMicros, time, 1_000_000);
    }

    public long used(Meter meter, String key) {
        return meter.capacity() - counters.applyOne(Step.peek(meter, key)).free();
    }

    /** As another node would. */
    void apply(Step step) {
        counters.applyOne(step);
    }

    public void forget(Meter meter, String key) {
        counters.remove(meter, key);
    }

    Connection connect() {
        return new Connection();
    }

    public final class Connection implements Remote {
        public Supplier<Fate> fates = () -> Fate.PROMPT;
        Observer observer = (steps, outcome, fate) -> {};
        public Function<Step, String> shards = step -> "";

        /** The fate of every request that touches one of these shards. */
        public final Map<String, Fate> troubled = new HashMap<>();

        /** Whether probes get through whatever becomes of other requests, as when Redis takes writes now and then. */
        public boolean probesPass;

        public int calls;
        public boolean closed;

        public void set(Fate fate) {
            fates = () -> fate;
        }

        @Override
        public String shardOf(Step step) {
            return shards.apply(step);
        }

        private Fate fateOf(List<Step> steps) {
            return steps.stream()
                    .map(step -> troubled.get(shardOf(step)))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseGet(fates);
        }

        @Override
        public CompletableFuture<Outcome> apply(List<Step> steps, long id, long withinMicros) {
            calls++;
            long peeks = steps.stream()
                    .filter(step -> step.operation() == Step.Operation.PEEK)
                    .count();
            if (peeks > 0 && peeks < steps.size()) {
                throw new AssertionError("peeks among other steps: " + steps);
            }
            Fate fate = fateOf(steps);
            if (!fate.arrives() && fate.failure() == RemoteFailure.Kind.UNKNOWN) {
                observer.saw(steps, null, fate);
            }
            return carry(fate, () -> fate.outMicros() > withinMicros ? null : execute(steps, id, fate));
        }

        private Outcome execute(List<Step> steps, long id, Fate fate) {
            String marker = steps.get(0).meter().id() + steps.get(0).key() + id;
            if (id != ONCE && idsApplied.getOrDefault(marker, Long.MIN_VALUE) > time.micros()) {
                return counters.applyNow(steps.stream()
                        .map(step -> Step.peek(step.meter(), step.key()))
                        .toList());
            }
            Outcome outcome = counters.applyNow(steps);
            if (id != ONCE && outcome.applied()) {
                idsApplied.put(marker, time.micros() + ID_LIFE_MICROS);
            }
            observer.saw(steps, outcome, fate);
            return outcome;
        }

        @Override
        public CompletableFuture<Void> probe(Step near) {
            return carry(probesPass ? Fate.PROMPT : fateOf(List.of(near)), () -> true)
                    .thenApply(answered -> null);
        }

        private <T> CompletableFuture<T> carry(Fate fate, Supplier<T> server) {
            CompletableFuture<T> reply = new CompletableFuture<>();
            after(fate.outMicros(), () -> {
                T answer = fate.arrives() ? server.get() : null;
                after(fate.backMicros(), () -> {
                    if (fate.failure() != null) {
                        reply.completeExceptionally(new RemoteFailure(fate.failure(), "simulated", fate.full()));
                    } else if (answer == null) {
                        reply.completeExceptionally(new RemoteFailure(RemoteFailure.Kind.UNAVAILABLE, "too late"));
                    } else {
                        reply.complete(answer);
                    }
                });
            });
            return reply;
        }

        private void after(long micros, Runnable task) {
            if (micros == 0) {
                task.run();
            } else {
                time.schedule(micros, task);
            }
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
