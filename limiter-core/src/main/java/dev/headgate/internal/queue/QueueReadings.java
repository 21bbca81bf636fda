package dev.headgate.internal.queue;

import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the store last said of one queue's counters, and what follows from that for a call that has not asked it. */
final class QueueReadings {
    private static final long UNKNOWN_WAIT_MICROS = 1_000_000;

    private record Seen(Reading reading, long at) {}

    private final Charge.Holder holder;
    private final Map<String, Seen> seen = new HashMap<>();

    /** The counter that the queue waits for. */
    private @Nullable String blocker;

    QueueReadings(Charge.Holder holder) {
        this.holder = holder;
    }

    void see(List<Charge> charges, Outcome outcome, long now) {
        long longest = 0;
        for (int i = 0; i < charges.size(); i++) {
            Charge charge = charges.get(i);
            Reading reading = outcome.readings().get(i);
            if (reading.known() && charge.holder().equals(holder)) {
                seen.put(charge.meterId(), new Seen(reading, now));
                if (reading.waitMicros() > longest) {
                    longest = reading.waitMicros();
                    blocker = charge.meterId();
                }
            }
        }
    }

    /** Starts from what an earlier queue of the same holder knew. */
    void copy(QueueReadings earlier) {
        seen.putAll(earlier.seen);
        blocker = earlier.blocker;
    }

    /** Whether this charge of the holder's is to the counter that the queue waits for. */
    boolean isBlocker(Charge charge) {
        return charge.meterId().equals(blocker);
    }

    /** A call's charge to the limit that has last held the queue up, of which tenants get even shares. */
    @Nullable
    Charge scarceAmong(List<Charge> charges) {
        for (Charge charge : charges) {
            if (isBlocker(charge) && charge.holder().equals(holder)) {
                return charge;
            }
        }
        return null;
    }

    /** The least that a call waits, behind so much of each of these counters. */
    long forecast(ResolvedCall call, List<String> counters, double[] ahead, long now) {
        long wait = 0;
        for (Charge charge : call.charges()) {
            wait = Math.max(wait, forecast(charge, counters, ahead, now));
        }
        return wait;
    }

    private long forecast(Charge charge, List<String> counters, double[] ahead, long now) {
        Seen last = lastOf(charge);
        if (last == null) {
            return 0;
        }
        int counter = counters.indexOf(charge.meterId());
        double total = (counter < 0 ? 0 : ahead[counter]) + charge.step().need();
        return Math.max(0, Pacing.untilFree(charge, last.reading(), total) - (now - last.at()));
    }

    /** The reading may have been made for another priority, which has more or less of the same counter. */
    private @Nullable Seen lastOf(Charge charge) {
        Seen last = charge.holder().equals(holder) ? seen.get(charge.meterId()) : null;
        Meter own = charge.step().meter();
        if (last == null
                || last.reading().meter().capacity() == own.capacity()
                || last.reading().meter().amount() != own.amount()) {
            return last;
        }
        Reading then = last.reading();
        return new Seen(
                new Reading(
                        own,
                        then.atMicros(),
                        then.free() + own.capacity() - then.meter().capacity(),
                        then.waitMicros(),
                        then.moreInMicros(),
                        then.wholeInMicros(),
                        null,
                        then.reserved(),
                        null,
                        then.cause(),
                        null),
                last.at());
    }

    DecidedPermit refusal(ResolvedCall call, List<String> counters, double[] ahead, long now) {
        List<Charge> charges = new ArrayList<>();
        List<Reading> readings = new ArrayList<>();
        for (Charge charge : call.charges()) {
            Seen last = lastOf(charge);
            if (last != null) {
                long wait = forecast(charge, counters, ahead, now);
                wait = wait == 0 && isBlocker(charge) ? UNKNOWN_WAIT_MICROS : wait;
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
}
