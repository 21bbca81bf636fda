package dev.headgate.internal.fleet;

import dev.headgate.Plan;
import dev.headgate.internal.fleet.Intervention.Kind;
import dev.headgate.internal.fleet.Intervention.Standing;
import dev.headgate.internal.model.TimeSpans;
import dev.headgate.internal.model.Window;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.redis.FleetScript;
import dev.headgate.internal.store.redis.FleetScript.Mode;
import dev.headgate.internal.store.redis.FleetScript.Row;
import dev.headgate.internal.text.JsonText;
import dev.headgate.internal.text.WaitText;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The blocks and overrides in force on all nodes, and the lock-outs that are listed beside them. */
public final class Interventions {
    public static final int MAX_IN_FORCE = 100_000;
    public static final int MAX_LISTED_LOCKOUTS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(Interventions.class);
    private static final int MAX_REASON_LENGTH = 200;

    final ReplicatedTable overrides;
    final ReplicatedTable lockouts;

    private final @Nullable FleetScript redis;
    private final LongSupplier clock;
    private final boolean masksCallers;
    private final Runnable onWrite;

    /** The clock is Redis's, if there is one. */
    Interventions(@Nullable FleetScript redis, LongSupplier clock, boolean masksCallers, Runnable onWrite) {
        this.redis = redis;
        this.clock = clock;
        this.masksCallers = masksCallers;
        this.onWrite = onWrite;
        this.overrides = new ReplicatedTable("overrides", MAX_IN_FORCE, redis, clock);
        this.lockouts = new ReplicatedTable("lockouts", MAX_LISTED_LOCKOUTS, redis, clock);
    }

    public long nowMicros() {
        return clock.getAsLong();
    }

    /** False if no caller has a block or an override, which is all that a call then pays. */
    public boolean any() {
        return overrides.copy.hasAny();
    }

    public boolean any(String policy) {
        return any() && overrides.copy.hasAny(policy);
    }

    /** What is left of a caller's block, or 0. */
    public long blockedMicros(CallerRows caller) {
        LocalTable.Entry block = overrides.copy.inForce(caller.block());
        return block == null ? 0 : Math.max(1, block.endMicros() - nowMicros());
    }

    public @Nullable Plan overrideOf(CallerRows caller) {
        LocalTable.Entry override = overrides.copy.inForce(caller.override());
        return override == null ? null : Objects.requireNonNull(override.what()).plan();
    }

    public List<Standing> of(String callerId) {
        return Stream.of(Kind.values())
                .map(kind -> table(kind).copy.inForce(kind.rowOf(callerId)))
                .filter(Objects::nonNull)
                .map(LocalTable.Entry::standing)
                .toList();
    }

    /** For a limiter without Redis. */
    public void forgetAll() {
        overrides.copy.removeIf((id, entry) -> true);
        lockouts.copy.removeIf((id, entry) -> true);
    }

    /** In no order. */
    public Stream<Standing> all() {
        return Stream.concat(overrides.copy.inForce(), lockouts.copy.inForce()).map(LocalTable.Entry::standing);
    }

    private ReplicatedTable table(Kind kind) {
        return kind == Kind.LOCKOUT ? lockouts : overrides;
    }

    /** A caller as Redis may know them. */
    public CallerName published(CallerName caller) {
        return masksCallers && redis != null ? caller.masked() : caller;
    }

    /**
     * Blocks these callers, or gives them the plan if there is one, in place of any earlier block or override.
     *
     * @throws IllegalStateException if there is no room, or Redis has not confirmed it
     */
    public void impose(List<CallerName> callers, @Nullable Plan plan, Duration length, String by, String reason) {
        Kind kind = plan == null ? Kind.BLOCK : Kind.OVERRIDE;
        TimeSpans.checkRange(
                "the length of " + (plan == null ? "a block" : "an override"),
                length,
                Duration.ofMillis(1),
                Duration.ofDays(366));
        if (reason.length() > MAX_REASON_LENGTH) {
            throw new IllegalArgumentException("the reason cannot be longer than " + MAX_REASON_LENGTH + " characters");
        }
        List<Row> rows = callers.stream()
                .map(caller -> row(
                        new Intervention(kind, published(caller), by, reason, plan, null),
                        TimeUnit.MICROSECONDS.convert(length)))
                .toList();
        String what = (plan == null ? "Block of " : "Override to " + plan + " of ") + words(callers) + " for "
                + WaitText.inWords(length);
        change(what + ", by " + JsonText.string(by) + ": " + JsonText.string(reason), () -> {
            if (!overrides.write(Mode.ALL, rows)) {
                throw new IllegalStateException(
                        MAX_IN_FORCE + " blocks and overrides are in force, which is the most; lift some, or give"
                                + " those customers a plan");
            }
        });
    }

    private static Row row(Intervention what, long lengthMicros) {
        return Row.lasting(what.kind().rowOf(what.caller().id()), lengthMicros, what.text());
    }

    private static String words(List<CallerName> callers) {
        return callers.stream().map(CallerName::toString).collect(Collectors.joining(" and "));
    }

    /** Ends a caller's block, override and listed lock-out. */
    public void lift(CallerName caller, String by) {
        change("Lift for " + caller + ", by " + JsonText.string(by), () -> {
            LocalTable.Entry lockout = lockouts.copy.inForce(Kind.LOCKOUT.rowOf(caller.id()));
            String counter = lockout == null
                    ? null
                    : Objects.requireNonNull(lockout.what()).counter();
            if (redis != null && counter != null) {
                redis.delete(counter);
            }
            for (Kind kind : Kind.values()) {
                end(kind, caller.id());
            }
        });
    }

    /** Takes a lock-out that has been reset off the list. It does not fail, since the list alone would be wrong. */
    public void unlist(String callerId) {
        try {
            end(Kind.LOCKOUT, callerId);
        } catch (RemoteFailure e) {
            LOG.debug("A lock-out that has ended may stay on the list", e);
        }
    }

    /** A lift is written even where nothing seems to be in force: Redis may have lost what another node will write back. */
    private void end(Kind kind, String callerId) {
        String id = kind.rowOf(callerId);
        boolean onlyIfListed = kind == Kind.LOCKOUT && lockouts.copy.inForce(id) == null;
        table(kind).write(onlyIfListed ? Mode.END : Mode.ALL, List.of(new Row(id, 0, 0, Window.HOUR, "")));
    }

    /** Lists a lock-out that has just begun, if there is room. It never waits. */
    public void list(CallerName caller, Step onLockout, long leftMicros) {
        String counter = redis == null ? null : redis.nameOf(onLockout);
        lockouts.writeLater(row(
                new Intervention(Kind.LOCKOUT, published(caller), "the policy", "a limit was spent", null, counter),
                leftMicros));
        onWrite.run();
    }

    private void change(String entry, Runnable change) {
        try {
            change.run();
        } catch (RemoteFailure e) {
            LOG.warn("{}, may not have been applied: {}", entry, e.getMessage());
            throw new IllegalStateException(
                    e.kind() == RemoteFailure.Kind.REJECTED
                            ? e.getMessage()
                            : "Redis did not confirm it (" + e.getMessage() + "); it is safe to try again",
                    e);
        }
        onWrite.run();
        LOG.info("{}", entry);
    }
}
