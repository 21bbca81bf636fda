package dev.headgate.internal.api;

import dev.headgate.Limit;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.model.Refunds;
import dev.headgate.internal.model.Source;
import dev.headgate.internal.model.Statuses;
import dev.headgate.internal.model.TimeSpans;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * What a policy does to a key that has spent a limit, and when it forgets what a key has spent.
 *
 * @param lengths of each lock-out in turn, or none
 */
public record LockoutRules(List<Duration> lengths, Statuses resetOn) {
    public static final LockoutRules NONE = new LockoutRules(List.of(), Statuses.NONE);

    private static final int MAX_LENGTHS = 32;

    /** These rules, with further lengths. */
    public LockoutRules lasting(List<Duration> more) {
        if (more.isEmpty()) {
            throw new IllegalArgumentException("a lock-out needs a length; write, for example, 30m or [30m, 2h, 24h]");
        }
        if (lengths.size() + more.size() > MAX_LENGTHS) {
            throw new IllegalArgumentException(
                    "a policy cannot have more than " + MAX_LENGTHS + " lengths of lock-out; the last one repeats");
        }
        more.forEach(length -> TimeSpans.checkRange("a lock-out", length, Duration.ofMillis(1), Duration.ofDays(366)));
        return new LockoutRules(Stream.concat(lengths.stream(), more.stream()).toList(), resetOn);
    }

    /** These rules, with further statuses that reset a key. */
    public LockoutRules resettingOn(String... statuses) {
        if (statuses.length == 0) {
            throw new IllegalArgumentException(
                    "the value is missing; write a status such as 2xx, or leave \"reset-on\" out");
        }
        return new LockoutRules(lengths, resetOn.and(statuses));
    }

    public List<Long> lengthsMicros() {
        return lengths.stream().map(TimeUnit.MICROSECONDS::convert).toList();
    }

    /** Throws if they could never apply, or would do harm. */
    public void check(KeyExpression key, Collection<Limit> limits, Refunds refunds) {
        if (!resetOn.isEmpty()) {
            checkResets(key, limits, refunds);
        }
        if (!lengths.isEmpty()) {
            checkLengths(key, limits);
        }
    }

    private void checkResets(KeyExpression key, Collection<Limit> limits, Refunds refunds) {
        checkNamesAccount(key);
        if (limits.stream().allMatch(Limit::isConcurrent)) {
            throw new IllegalArgumentException(
                    "a limit on concurrent calls is never reset; add a limit such as 5/15m, or leave \"reset-on\" out");
        }
        resetOn.stream()
                .filter(status -> refunds.countsOnly() && !refunds.test(status))
                .findFirst()
                .ifPresent(status -> {
                    throw new IllegalArgumentException(
                            "the status " + status
                                    + " is under both \"count-only\" and \"reset-on\", so it would never count; take it out of one");
                });
    }

    /** Throws if a reset could not be told from a guesser's logging in to an account of their own. */
    void checkNamesAccount(KeyExpression key) {
        if (!resetOn.isEmpty() && key.alternatives().get(0).stream().noneMatch(Source::canNameAccount)) {
            throw new IllegalArgumentException(
                    "\"reset-on\" needs a key that names an account, such as lower(form:username): under " + key
                            + ", a guesser would log in to their own account between guesses");
        }
    }

    private static void checkLengths(KeyExpression key, Collection<Limit> limits) {
        if (key.alternatives().get(0).stream().allMatch(source -> source.kind() == Source.Kind.GLOBAL)) {
            throw new IllegalArgumentException("a global key cannot be locked out, since one caller would shut out all;"
                    + " set a key such as ip or principal, or leave \"lockout\" out");
        }
        if (limits.stream().allMatch(Limit::isConcurrent)) {
            throw new IllegalArgumentException(
                    "a limit on concurrent calls starts no lock-out; add a limit such as 5/15m, or leave \"lockout\" out");
        }
    }
}
