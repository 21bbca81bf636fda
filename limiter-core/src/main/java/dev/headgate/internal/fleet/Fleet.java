package dev.headgate.internal.fleet;

import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.SystemTicker;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Window;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.redis.FleetScript;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this node in step with the others, on a thread of its own, so that no decision waits for that. */
public final class Fleet {
    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);
    private static final long SYNC_MICROS = 500_000;
    private static final long ANNOUNCE_MICROS = 2_000_000;
    private static final long SWEEP_MICROS = 10_000_000;

    /** Each command that is turned down makes an entry in Redis's log of the ACL. */
    private static final long AFTER_REJECTION_MICROS = 30_000_000;

    private static final String FORGOTTEN_PLAN = "P";

    /** The plans that this node has looked up. */
    public interface Plans {
        /** Forgets those of the keys with these {@linkplain Identity#fingerprint fingerprints}. */
        void forget(LongPredicate fingerprints);
    }

    private final @Nullable FleetScript redis;
    private final Plans plans;
    private final Interventions interventions;
    private final Membership membership;
    private final OnceOnly once;
    private final SystemTicker ticker = new SystemTicker("headgate-fleet");
    private final AtomicBoolean flushDue = new AtomicBoolean();
    private final AtomicBoolean sweeping = new AtomicBoolean();
    private final AtomicBoolean warnedOfRejection = new AtomicBoolean();
    private final LogThrottle overflows = new LogThrottle();
    private volatile long heardMicros;

    /**
     * @param clock is used only without Redis
     * @param rules gives a digest of the rules in force
     */
    public Fleet(
            @Nullable FleetScript redis,
            LongSupplier clock,
            int nodes,
            boolean masksCallers,
            Supplier<String> rules,
            Plans plans) {
        this.redis = redis;
        this.plans = plans;
        this.interventions =
                new Interventions(redis, redis == null ? clock : redis::nowMicros, masksCallers, this::sweepLater);
        this.membership = new Membership(redis, nodes, clock.getAsLong(), rules);
        this.once = new OnceOnly(redis);
    }

    /** Reads what is in force before it returns, if Redis answers, so that a restart lets no blocked caller through. */
    public void start() {
        FleetScript shared = redis;
        if (shared != null) {
            repeat(SYNC_MICROS, this::syncOverrides);
            ticker.schedule(0, () -> repeat(SYNC_MICROS, this::sendAndList));
            ticker.schedule(0, () -> repeat(ANNOUNCE_MICROS, () -> membership.announce(shared)));
        }
    }

    public Interventions interventions() {
        return interventions;
    }

    public Membership membership() {
        return membership;
    }

    public OnceOnly once() {
        return once;
    }

    /** Has the other nodes forget a key's plan, soon or once Redis is back. */
    public void forgetPlanElsewhere(String key) {
        String id = FORGOTTEN_PLAN + HexFormat.of().toHexDigits(Identity.fingerprint(Identity.keyOf(key)));
        if (redis == null) {
            return;
        }
        if (interventions.overrides.writeLater(FleetScript.Row.lasting(id, 0, ""))) {
            flushSoon();
        } else if (overflows.isDue()) {
            LOG.warn(
                    "Too many calls of forgetPlan wait for Redis, so other nodes keep some plans until those are stale");
        }
    }

    private void flushSoon() {
        if (flushDue.compareAndSet(false, true)) {
            ticker.schedule(0, () -> {
                // While Redis fails, the regular round takes over.
                if (attempt(interventions.overrides::flush) == null) {
                    flushDue.set(false);
                }
            });
        }
    }

    private void syncOverrides() {
        interventions.overrides.sync((ids, behind) -> {
            // A forgotten plan stays in Redis for a minute.
            boolean mayHaveMissedSome = behind || ticker.micros() - heardMicros > Window.MINUTE;
            heardMicros = ticker.micros();
            Set<Long> forgotten = ids.stream()
                    .filter(id -> id.startsWith(FORGOTTEN_PLAN))
                    .map(id -> HexFormat.fromHexDigitsToLong(id.substring(FORGOTTEN_PLAN.length())))
                    .collect(Collectors.toSet());
            if (mayHaveMissedSome || !forgotten.isEmpty()) {
                plans.forget(fingerprint -> mayHaveMissedSome || forgotten.contains(fingerprint));
            }
        });
        sweepLater();
    }

    /** Lock-outs are copied only for an admin page. */
    private void sendAndList() {
        interventions.overrides.flush();
        flushDue.set(false);
        interventions.lockouts.flush();
        if (membership.isPublishing()) {
            interventions.lockouts.sync((ids, mayHaveMissedSome) -> {});
        }
    }

    private void repeat(long everyMicros, Runnable task) {
        long delay = everyMicros;
        try {
            RemoteFailure failure = attempt(task);
            delay = failure != null && isOfOurCommands(failure) ? AFTER_REJECTION_MICROS : everyMicros;
        } finally {
            ticker.schedule(delay, () -> repeat(everyMicros, task));
        }
    }

    /** An outage is for the limiter's own calls to report. */
    private @Nullable RemoteFailure attempt(Runnable task) {
        try {
            task.run();
            return null;
        } catch (RemoteFailure e) {
            if (isOfOurCommands(e) && warnedOfRejection.compareAndSet(false, true)) {
                LOG.warn(
                        "Limits hold, but this node cannot share blocks, overrides, forgotten plans or its figures: {}. They need {}",
                        e.getMessage(),
                        FleetScript.COMMANDS);
            }
            return e;
        }
    }

    private static boolean isOfOurCommands(RemoteFailure failure) {
        return failure.kind() == RemoteFailure.Kind.REJECTED && failure.writeRefused();
    }

    private void sweepLater() {
        boolean empty = interventions.overrides.copy.isEmpty() && interventions.lockouts.copy.isEmpty();
        if (!empty && !sweeping.get() && sweeping.compareAndSet(false, true)) {
            ticker.schedule(SWEEP_MICROS, () -> {
                interventions.overrides.copy.sweep();
                interventions.lockouts.copy.sweep();
                sweeping.set(false);
                sweepLater();
            });
        }
    }

    /** Call it while the store is still open. */
    public void close(boolean redisIsUp) {
        ticker.close();
        FleetScript shared = redis;
        if (shared != null && redisIsUp) {
            attempt(() -> {
                interventions.overrides.flush();
                membership.leave(shared);
            });
        }
    }
}
