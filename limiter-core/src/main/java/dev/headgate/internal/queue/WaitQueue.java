package dev.headgate.internal.queue;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The calls that one caller's limits under one policy hold up, in order of arrival, and a forecast for one more. It is
 * guarded by the {@link WaitQueues}.
 */
final class WaitQueue {
    private static final long UNKNOWN_WAIT_MICROS = 1_000_000;

    private record Seen(Reading reading, long at) {}

    final Charge.Holder holder;

    /** The head's next attempt. */
    Ticker.@Nullable Scheduled timer;

    /** A thread is asking for the head, or the head has booked its turn and is waiting for it. */
    boolean busy;

    /** Room was made while it was busy. */
    boolean woken;

    /** How often in a row the head has found no free slot. */
    int misses;

    private final NavigableSet<Waiter> waiters = new TreeSet<>(Comparator.comparingLong(waiter -> waiter.arrival));
    private final Map<String, Seen> seen = new HashMap<>();
    private final Map<String, Double> wanted = new HashMap<>();
    private @Nullable Waiter booked;
    private @Nullable String blocker;

    WaitQueue(Charge.Holder holder) {
        this.holder = holder;
    }

    int size() {
        return waiters.size();
    }

    @Nullable
    Waiter head() {
        return waiters.isEmpty() ? null : waiters.first();
    }

    List<Waiter> waiters() {
        return List.copyOf(waiters);
    }

    void add(Waiter waiter) {
        waiters.add(waiter);
        want(waiter, 1);
    }

    void remove(Waiter waiter) {
        waiters.remove(waiter);
        if (waiter.equals(booked)) {
            booked = null;
        } else {
            want(waiter, -1);
        }
    }

    /** Notes that the head has been charged, and only waits for its turn. */
    void book(Waiter waiter) {
        booked = waiter;
        want(waiter, -1);
    }

    private void want(Waiter waiter, int sign) {
        for (Charge charge : waiter.call.charges()) {
            if (charge.holder().equals(holder)) {
                wanted.merge(id(charge), (double) sign * charge.step().amount(), Double::sum);
            }
        }
    }

    void see(List<Charge> charges, Outcome outcome, long now) {
        for (int i = 0; i < charges.size(); i++) {
            Reading reading = outcome.readings().get(i);
            if (reading.known() && charges.get(i).holder().equals(holder)) {
                seen.put(id(charges.get(i)), new Seen(reading, now));
                blocker = reading.waitMicros() > 0 ? id(charges.get(i)) : blocker;
            }
        }
    }

    /** Whether the call needs the counter that holds this queue up. Under another plan it may not. */
    private boolean holdsUp(Charge charge) {
        return id(charge).equals(blocker);
    }

    /** Whether it does, and the head arrived before the call. */
    boolean holdsUp(Charge charge, long arrival) {
        return holdsUp(charge) && !waiters.isEmpty() && waiters.first().arrival < arrival;
    }

    /** The least that a call which joined now would wait. */
    long forecast(ResolvedCall call, long now) {
        return call.charges().stream()
                .mapToLong(charge -> forecast(charge, now))
                .max()
                .orElse(0);
    }

    private long forecast(Charge charge, long now) {
        Seen last = charge.holder().equals(holder) ? seen.get(id(charge)) : null;
        if (last == null) {
            return 0;
        }
        double total = wanted.getOrDefault(id(charge), 0.0) + charge.step().need();
        return Math.max(0, Pacing.untilFree(charge, last.reading(), total) - (now - last.at()));
    }

    /** The refusal of a call that is not in this queue, from what its head last saw: the store is not asked. */
    DecidedPermit refusal(ResolvedCall call, long now) {
        List<Charge> charges = new ArrayList<>();
        List<Reading> readings = new ArrayList<>();
        for (Charge charge : call.charges()) {
            Seen last = charge.holder().equals(holder) ? seen.get(id(charge)) : null;
            if (last != null) {
                long wait = forecast(charge, now);
                wait = wait == 0 && holdsUp(charge) ? UNKNOWN_WAIT_MICROS : wait;
                Reading then = last.reading();
                long age = now - last.at();
                charges.add(charge);
                readings.add(new Reading(
                        then.meter(),
                        then.atMicros() + age,
                        wait > 0 ? Math.min(0, then.free()) : then.free(),
                        wait,
                        Math.max(wait, then.moreInMicros() - age),
                        Math.max(wait, then.wholeInMicros() - age),
                        null,
                        then.reserved(),
                        null,
                        wait > UNKNOWN_WAIT_MICROS ? Reading.Cause.SPENT : then.cause(),
                        null));
            }
        }
        return new DecidedPermit(
                charges,
                new Outcome(
                        false,
                        readings.stream().anyMatch(reading -> reading.cause().isGuess()),
                        readings));
    }

    private static String id(Charge charge) {
        return charge.step().meter().id();
    }
}
