package dev.headgate.micrometer;

import dev.headgate.Limiter;
import dev.headgate.internal.listener.Listeners;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.observe.Observer;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Records one limiter's events in one registry. */
final class Recorder implements Observer {
    /** Code can make policies without end. Those past this many are counted as one, under a name that none can have. */
    private static final int MAX_POLICIES = 1_000;

    private static final String OTHERS = "(others)";
    private static final long[] REDIS_MILLIS = {1, 2, 5, 10, 25, 50, 100, 250};

    private final Meters meters;
    private final Limiter limiter;
    private final Console console;
    private final Map<String, PolicyMeters> policies = new ConcurrentHashMap<>();
    private final Map<Tier, Counter> answers = new EnumMap<>(Tier.class);
    private final Map<Reply, Timer> redisCalls = new EnumMap<>(Reply.class);

    Recorder(Meters meters, Limiter limiter, Console console) {
        this.meters = meters;
        this.limiter = limiter;
        this.console = console;
        limiter.policies().forEach(policy -> of(policy.name()).expectSpending(policy));
        meters.gauge(
                "keys", "Counters held in this JVM", () -> console.storage().keys());
        meters.counter("keys.evicted", "Counters in use that were forgotten for want of room", console, source ->
                (double) source.storage().evicted());
        meters.gauge(
                "rules.stale",
                "1 while the rules file has a fault, and older rules are in force",
                () -> console.reloadError() == null ? 0 : 1);
        for (Listeners.Kind kind : Listeners.Kind.values()) {
            meters.counter(
                    "events.dropped",
                    "Events that a listener has not had",
                    console,
                    source -> (double) source.droppedEvents(kind),
                    "kind",
                    Meters.word(kind));
        }
        if (console.storage().shared()) {
            registerRedis();
        }
    }

    private void registerRedis() {
        meters.gauge(
                "redis.breaker.open",
                "1 while this node does without Redis, or without one of its shards",
                () -> console.storage().outage() == null ? 0 : 1);
        meters.counter("redis.lost", "Charges and refunds that could not be brought to Redis", console, source ->
                (double) source.storage().lost());
        for (Tier tier : Tier.values()) {
            answers.put(tier, meters.counter("answers", "Requests for permits", "tier", Meters.word(tier)));
        }
        for (Reply reply : Reply.values()) {
            redisCalls.put(
                    reply,
                    meters.timer("redis.calls", "Requests to Redis", REDIS_MILLIS, "result", Meters.word(reply)));
        }
    }

    private List<String> prioritiesOf(String policy) {
        return limiter.policies().stream()
                .filter(held -> held.name().equals(policy))
                .flatMap(held -> held.priorities().stream())
                .toList();
    }

    private PolicyMeters of(String policy) {
        PolicyMeters known = policies.get(policy);
        return known != null
                ? known
                : policies.computeIfAbsent(
                        policies.size() < MAX_POLICIES ? policy : OTHERS,
                        name -> new PolicyMeters(meters, console, name, prioritiesOf(name)));
    }

    @Override
    public void decided(Account account, Result result, @Nullable String limit) {
        PolicyMeters policy = of(account.policy());
        policy.decided(result, limit == null || policies.containsKey(account.policy()) ? limit : OTHERS);
    }

    @Override
    public void lockedOut(Account account, long micros) {
        of(account.policy()).lockedOut();
    }

    @Override
    public boolean countsSpending() {
        return true;
    }

    @Override
    public void spent(String policy, @Nullable String plan, String unit, long change) {
        of(policy).spent(plan, unit, change);
    }

    @Override
    public void waited(String policy, @Nullable String priority, long micros) {
        of(policy).waited(priority, micros);
    }

    @Override
    public void onAttempt(AttemptReport attempt) {
        of(attempt.policy()).attempted(attempt);
    }

    @Override
    public void onPause(String policy, Duration length) {
        of(policy).paused();
    }

    @Override
    public void answered(Tier tier) {
        Objects.requireNonNull(answers.get(tier)).increment();
    }

    @Override
    public void calledRedis(Reply reply, long micros) {
        Objects.requireNonNull(redisCalls.get(reply)).record(micros, TimeUnit.MICROSECONDS);
    }

    void removeMeters() {
        meters.removeAll();
    }
}
