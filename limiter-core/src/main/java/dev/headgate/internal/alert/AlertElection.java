package dev.headgate.internal.alert;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Window;
import dev.headgate.internal.policy.AlertRight;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Store;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Lets exactly one node raise each alert. The {@linkplain AlertRight right to raise it} is itself a limit, which the node
 * takes from the store. No caller waits for that, and the node remembers for a while that it need not ask again.
 */
final class AlertElection {
    private static final int MAX_REMEMBERED = 100_000;

    /** Another node may reset the caller at any time, and does not tell this one. */
    private static final long ASK_AGAIN_MICROS = 5 * Window.SECOND;

    /** The need of a take that always fits. */
    private static final long ANY = -ExactMath.MAX_USED;

    private record Subject(String meter, String key) {}

    private final Store store;
    private final LongSupplier clock;
    private final Cache<Subject, Long> quietUntil = Caffeine.newBuilder()
            .maximumSize(MAX_REMEMBERED)
            .executor(Runnable::run)
            .build();

    AlertElection(Store store, LongSupplier clock) {
        this.store = store;
        this.clock = clock;
    }

    /** The right for a window that started at first use ends with that window, which has {@code leftMicros} left. */
    void ifWon(AlertRight right, Identity who, long leftMicros, Runnable raise) {
        Meter ofQuota = right.ofQuota().get(who.source());
        long lasting = ofQuota.startsAtFirstUse() ? leftMicros : 0;
        Subject subject = new Subject(ofQuota.id(), who.key());
        long now = clock.getAsLong();
        Long quiet = quietUntil.getIfPresent(subject);
        if (quiet != null && now < quiet) {
            return;
        }
        quietUntil.put(subject, now + Window.SECOND);
        List<Step> steps = List.of(
                Step.take(ofQuota, who.key(), 1).lasting(lasting),
                Step.take(right.ofMinute().get(who.source()), who.key(), 1),
                Step.take(right.ofLimit().get(who.source()), who.key(), 1, ANY).lasting(lasting),
                Step.take(right.wins().get(who.source()), who.key(), 1, ANY).lasting(lasting));
        Futures.onSuccess(store.apply(steps), outcome -> {
            List<Reading> readings = outcome.readings();
            if (!outcome.applied()) {
                long wait = Math.max(
                        Math.min(readings.get(0).waitMicros(), ASK_AGAIN_MICROS),
                        readings.get(1).waitMicros());
                if (wait > 0) {
                    quietUntil.put(subject, now + wait);
                }
                return;
            }
            quietUntil.put(subject, now + Window.MINUTE);
            boolean raisedByFirstRelease =
                    readings.get(3).free() == 0 && readings.get(2).free() < 0;
            if (!raisedByFirstRelease) {
                raise.run();
            }
        });
    }

    /** Gives back the rights of these counters. The result completes once that is in the store, or has failed. */
    CompletableFuture<?> reopen(List<Charge> counters) {
        Map<Subject, Step> resets = new LinkedHashMap<>();
        for (Charge counter : counters) {
            Stream.of(counter.limit().warned(), counter.limit().refused())
                    .filter(Objects::nonNull)
                    .forEach(right -> {
                        Meter ofQuota = right.ofQuota().get(counter.who().source());
                        resets.put(
                                new Subject(ofQuota.id(), counter.who().key()),
                                Step.reset(ofQuota, counter.who().key()));
                    });
        }
        return resets.isEmpty()
                ? CompletableFuture.completedFuture(null)
                : store.apply(List.copyOf(resets.values())).thenRun(() -> quietUntil.invalidateAll(resets.keySet()));
    }

    void forget() {
        quietUntil.invalidateAll();
    }
}
