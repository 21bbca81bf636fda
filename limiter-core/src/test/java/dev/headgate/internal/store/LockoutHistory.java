package dev.headgate.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.CounterModel.Charge;
import dev.headgate.internal.store.Meter.Kind;
import dev.headgate.internal.store.memory.MemoryStore;
import dev.headgate.internal.store.redis.ClockedRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/**
 * One seeded history of attempts by a key that can be locked out, which Java, Lua and a plain model must answer alike.
 * The model knows its lock-outs by their ends, and its reservations by the attempts that made them.
 */
final class LockoutHistory {
    private static final int CALLS = 150;
    private static final long SECOND = 1_000_000;
    private static final long DAY = 86_400 * SECOND;
    private static final List<Kind> KINDS =
            List.of(Kind.BUCKET, Kind.FIXED_WINDOW, Kind.SLIDING_WINDOW, Kind.SLIDING_LOG, Kind.SLOTS);

    /** A charge whose call is still running. It is reserved until a time, which is long past if it never was. */
    private record Running(Reading taken, Charge charge, long reservedUntil) {}

    private static final class Limit {
        final Meter known;
        final Meter guessed;
        final CounterModel model;
        final List<Running> running = new ArrayList<>();
        final List<Running> reserving = new ArrayList<>();

        Limit(Meter.Builder meter, long now) {
            this.known = meter.build();
            this.guessed = meter.guessed(true).build();
            this.model = CounterModel.of(known, now);
        }

        List<Charge> reserved() {
            return reserving.stream()
                    .filter(call -> call.reservedUntil() > model.now)
                    .map(Running::charge)
                    .toList();
        }

        long unspent() {
            long reserved =
                    reserved().stream().mapToLong(charge -> charge.amount).sum();
            return known.capacity() - Math.max(0, model.used() - reserved);
        }
    }

    private final int seed;
    private final SplittableRandom random;
    private final ClockedRedis redis;
    private final MemoryStore local;
    private final String key;
    private final List<Long> lengths;
    private final List<Limit> limits = new ArrayList<>();
    private final List<Long> lockoutEnds = new ArrayList<>();
    private final List<String> story = new ArrayList<>();
    private long slots;
    private int started;

    LockoutHistory(int seed, ClockedRedis redis) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
        this.redis = redis;
        this.local = new MemoryStore(redis.clock::get, Timeline.STILL, 100);
        this.key = "guesser-" + seed;
        this.lengths = random.longs(random.nextInt(1, 4), 1_000, 1_000 * SECOND)
                .boxed()
                .toList();
        redis.clock.set(1_800_000_000_000_000L + random.nextLong(DAY));
        for (int i = random.nextInt(3); i >= 0; i--) {
            Kind kind = KINDS.get(random.nextInt(i == 0 ? KINDS.size() - 1 : KINDS.size()));
            Meter.Builder meter = Meter.of(
                            "login:" + i, kind, random.nextInt(2, 7), random.nextLong(SECOND, 3_000 * SECOND))
                    .lockout(lengths);
            limits.add(new Limit(random.nextBoolean() ? meter.startAtFirstUse() : meter, now()));
        }
    }

    private long now() {
        return redis.clock.get();
    }

    /** Returns how many lock-outs it started. */
    int run() {
        for (int call = 0; call < CALLS; call++) {
            if (!lockoutEnds.isEmpty() && now() >= lastEnd() + DAY) {
                lockoutEnds.clear();
            }
            int sort = random.nextInt(40);
            if (sort < 24) {
                attempt();
            } else if (sort < 36) {
                end(limits.get(random.nextInt(limits.size())));
            } else if (sort == 39) {
                reset();
            }
            long wait = look();
            redis.clock.addAndGet(random.nextInt(3) == 0 ? Math.max(0, pause(wait) - random.nextInt(2)) : 0);
            leaveLastSeconds();
        }
        return started;
    }

    /**
     * A node names the window of a reservation by its estimate of Redis's clock. That runs on while this clock stands
     * still, so the two could never agree just before a window ends.
     */
    private void leaveLastSeconds() {
        for (Limit limit : limits) {
            Meter meter = limit.known;
            if (meter.kind() == Kind.FIXED_WINDOW && !meter.startsAtFirstUse()) {
                long end = meter.windowAround(now()).end();
                if (end - now() < SECOND) {
                    redis.clock.set(end);
                }
            }
        }
    }

    private long pause(long wholeInMicros) {
        return switch (random.nextInt(12)) {
            case 0, 1, 2, 3 -> lockoutLeft();
            case 4 -> lockoutEnds.isEmpty() ? 0 : lastEnd() + DAY - now();
            case 5 -> wholeInMicros;
            default -> random.nextLong(100 * SECOND);
        };
    }

    private long lastEnd() {
        return lockoutEnds.get(lockoutEnds.size() - 1);
    }

    private long lockoutLeft() {
        return lockoutEnds.isEmpty() ? 0 : Math.max(0, lastEnd() - now());
    }

    private Outcome apply(List<Step> steps) {
        story.add(now() + " " + steps);
        return Lockouts.apply(steps, all -> {
                    Outcome outcome = local.applyNow(all);
                    assertThat(redis.applyAlone(all).join()).as(this::story).isEqualTo(outcome);
                    return CompletableFuture.completedFuture(outcome);
                })
                .join();
    }

    private String story() {
        return "seed " + seed + "\n" + String.join("\n", story);
    }

    private void attempt() {
        boolean guess = random.nextInt(10) == 0;
        boolean reserves = random.nextBoolean();
        long patience = random.nextInt(5) == 0 ? random.nextLong(500 * SECOND) : 0;
        List<Step> takes = new ArrayList<>();
        boolean fits = lockoutLeft() == 0;
        boolean starts = false;
        long known = 0;
        for (Limit limit : limits) {
            Meter meter = guess ? limit.guessed : limit.known;
            Step take = meter.kind() == Kind.SLOTS
                    ? Step.takeSlot(meter, key, ++slots)
                    : Step.take(meter, key, random.nextInt(6) == 0 ? random.nextInt(1, 8) : 1)
                            .waitingUpTo(patience);
            takes.add(reserves && !take.isOnSlots() ? take.reserving() : take);
            long wait = limit.model.check(take, now());
            boolean spent = !guess && take.need() > limit.unspent();
            fits &= wait == 0;
            starts |= lockoutLeft() == 0 && spent && !take.isOnSlots() && wait > patience && wait != Reading.NEVER;
            known = Math.max(known, spent ? wait : 0);
        }
        if (starts) {
            lockoutEnds.add(now() + lengths.get(Math.min(lockoutEnds.size(), lengths.size() - 1)));
            started++;
        }

        Outcome outcome = apply(takes);

        assertThat(outcome.applied()).as(this::story).isEqualTo(fits);
        assertThat(outcome.readings().stream()
                        .anyMatch(reading ->
                                reading.lockout() != null && reading.lockout().started()))
                .as(this::story)
                .isEqualTo(starts);
        if (lockoutLeft() > 0) {
            assertThat(outcome.readings().stream()
                            .mapToLong(Reading::waitMicros)
                            .max())
                    .as(this::story)
                    .hasValue(Math.max(known, lockoutLeft()));
        }
        for (int i = 0; fits && i < limits.size(); i++) {
            follow(limits.get(i), takes.get(i), outcome.readings().get(i));
        }
    }

    private void follow(Limit limit, Step take, Reading taken) {
        Charge charge = limit.model.apply(take, null);
        long life = limit.known.reservations().windowMicros();
        long until =
                now() + (limit.known.kind() == Kind.FIXED_WINDOW ? Math.min(life, limit.model.timeUntil(0)) : life);
        Running call = new Running(taken, charge, take.reserves() ? until : 0);
        limit.running.add(call);
        limit.reserving.add(call);
    }

    /** Ends one call's charge, which stays or comes back. */
    private void end(Limit limit) {
        if (limit.running.isEmpty()) {
            return;
        }
        Running call = limit.running.remove(random.nextInt(limit.running.size()));
        limit.reserving.remove(call);
        Step step = random.nextInt(3) == 0 || limit.known.kind() == Kind.SLOTS
                ? Step.refund(
                        limit.known, key, call.charge().amount, call.taken().receipt())
                : Step.record(limit.known, key, 0);
        limit.model.check(step, now());
        limit.model.apply(step, call.charge());
        apply(List.of(
                call.taken().reservation() == null
                        ? step
                        : step.releasing(call.taken().reservation())));
    }

    private void reset() {
        List<Step> resets = new ArrayList<>();
        for (Limit limit : limits) {
            Step reset = Step.reset(limit.known, key);
            limit.model.check(reset, now());
            limit.model.apply(reset, null);
            limit.reserving.clear();
            resets.add(reset);
        }
        lockoutEnds.clear();
        apply(resets);
    }

    /** Compares all that a peek shows, and returns when the first limit is whole. */
    private long look() {
        List<Step> peeks =
                limits.stream().map(limit -> Step.peek(limit.known, key)).toList();
        List<Reading> readings = apply(peeks).readings();
        for (int i = 0; i < limits.size(); i++) {
            Limit limit = limits.get(i);
            limit.model.check(peeks.get(i), now());
            Reading expected = limit.model.read(limit.known, 0);
            expected = expected.withReserved(limit.unspent() - expected.free(), null);
            assertThat(readings.get(i))
                    .as(this::story)
                    .isEqualTo(
                            lockoutLeft() == 0
                                    ? expected
                                    : expected.during(new Reading.Lockout(lockoutLeft(), false), 0));
        }
        return readings.get(0).wholeInMicros();
    }
}
