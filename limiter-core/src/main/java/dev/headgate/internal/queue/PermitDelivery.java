package dev.headgate.internal.queue;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.Blocks;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.policy.Charge;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** Gives a call its permit: at once, or after the delay of a slow-down. A grant that nobody receives is refunded. */
final class PermitDelivery {
    private final Ticker ticker;
    private final Semaphore places;
    private final Set<Waiter> slowed = ConcurrentHashMap.newKeySet();
    private final Map<Charge.Holder, Integer> placesTaken = new HashMap<>();
    private volatile boolean closed;

    /** A call that is slowed takes one of the places, and is not slowed if there is none. */
    PermitDelivery(Ticker ticker, Semaphore places) {
        this.ticker = ticker;
        this.places = places;
    }

    void give(Waiter waiter, DecidedPermit decided) {
        refundIfUnused(waiter, decided);
        long delay = decided.granted() ? Pacing.slowDown(decided.charges(), decided.outcome()) : 0;
        delay = waiter.chosenWait ? Math.min(delay, waiter.deadline - ticker.micros()) : delay;
        if (delay <= 0 || !takePlace(slowedBy(decided))) {
            waiter.result.complete(decided);
            return;
        }
        slowed.add(waiter);
        Ticker.Scheduled end = ticker.schedule(delay, () -> waiter.result.complete(unlessBlocked(waiter, decided)));
        Futures.onSuccess(waiter.result.handle((told, cancelled) -> waiter), done -> {
            end.cancel();
            slowed.remove(done);
            leavePlace(slowedBy(decided).holder());
        });
        if (closed) {
            close();
        }
    }

    /** Completes after a short time, in which closing refuses a call that has not been decided yet. */
    CompletableFuture<Boolean> pause(Waiter waiter, long micros) {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        slowed.add(waiter);
        ticker.schedule(micros, () -> over.complete(slowed.remove(waiter)));
        if (closed) {
            close();
        }
        return over;
    }

    /** For a grant that has had to wait: the refusal of a caller who has been blocked since, else the grant. */
    static DecidedPermit unlessBlocked(Waiter waiter, DecidedPermit granted) {
        return Objects.requireNonNullElse(Blocks.refusal(waiter.call.rules(), waiter.call.charges()), granted);
    }

    private static Charge slowedBy(DecidedPermit decided) {
        return decided.charges().stream()
                .filter(charge -> charge.limit().policy().slowDown().isPresent())
                .findFirst()
                .orElseThrow();
    }

    /** One caller gets no more places than a queue of theirs would, or they could keep all others from waiting. */
    private synchronized boolean takePlace(Charge charge) {
        if (placesTaken.getOrDefault(charge.holder(), 0) >= Waiter.queueSize(charge) || !places.tryAcquire()) {
            return false;
        }
        placesTaken.merge(charge.holder(), 1, Integer::sum);
        return true;
    }

    private synchronized void leavePlace(Charge.Holder holder) {
        placesTaken.computeIfPresent(holder, (same, taken) -> taken == 1 ? null : taken - 1);
        places.release();
    }

    static void refundIfUnused(Waiter waiter, DecidedPermit decided) {
        if (decided.granted()) {
            Futures.onSuccess(waiter.result.handle((told, cancelled) -> decided.equals(told)), used -> {
                if (!used) {
                    decided.refund();
                }
            });
        }
    }

    /** Refuses the calls that are being slowed. */
    void close() {
        closed = true;
        slowed.forEach(waiter -> waiter.result.complete(DecidedPermit.UNAVAILABLE));
    }
}
