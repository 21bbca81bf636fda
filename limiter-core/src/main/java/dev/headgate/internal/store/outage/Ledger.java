package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.ExactMath;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Reading;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One counter as this node knows it: what Redis last said, and what was admitted here that Redis may not have.
 *
 * <p>From before the fallback admits a charge until Redis is known to have it, the charge is outstanding. A reply can lack
 * what was outstanding when its request left, and what was admitted since, and nothing else of this node's. Both a grant
 * by Redis and the start of a share allow for that, so neither hands out what the other has.
 *
 * <p>Its lock also guards its write-backs and charges.
 */
final class Ledger {
    private static final long READING_LIFE_MICROS = 5 * 60_000_000L;

    record Name(String meterId, String key) {}

    /** Where the ledger stood as a request left. */
    record Mark(long outstanding, long admitted, long replies) {
        /** For a request that itself brings this much to Redis. */
        Mark carrying(long amount) {
            return new Mark(Math.max(0, outstanding - amount), admitted, replies);
        }
    }

    /**
     * What Redis says is used, and what this node has used beside that.
     *
     * @param leftMicros what is left of a window that started at first use, or 0
     */
    record Start(long inRedis, long beside, long leftMicros) {}

    private final Name name;
    private final Map<Name, Ledger> owing;
    private @Nullable Reading reading;
    private long heardMicros;
    private long lacking;
    private boolean started;
    private long inShare;
    private long replies;
    private long admitted;
    private long inDoubt;
    private @Nullable Set<Delivery> due;
    private @Nullable Set<Long> slots;
    private @Nullable Allowance allowance;

    /** It is in {@code owing} for as long as anything is outstanding. */
    Ledger(Name name, Map<Name, Ledger> owing) {
        this.name = name;
        this.owing = owing;
    }

    synchronized Mark mark() {
        long outstanding = inDoubt;
        for (Delivery delivery : due()) {
            outstanding = ExactMath.add(outstanding, delivery.outstanding());
        }
        return new Mark(outstanding, admitted, replies);
    }

    /** Notes a reply, and returns how much of this node's use it may lack. */
    synchronized long heard(Reading reply, Mark sent, long now) {
        long lacks = Math.max(0, sent.outstanding() + (admitted - sent.admitted()));
        if (reply.known() && isNewest(reply, sent)) {
            reading = reply;
            heardMicros = now;
            lacking = lacks;
            started = false;
            allowance = null;
            replies++;
        }
        return lacks;
    }

    /** Of requests that were on their way together, Redis's clock says which came last, and then the higher use. */
    private boolean isNewest(Reading reply, Mark sent) {
        Reading last = reading;
        return last == null
                || sent.replies() == replies
                || reply.atMicros() > last.atMicros()
                || (reply.atMicros() == last.atMicros() && reply.usedAfter(0) >= last.usedAfter(0));
    }

    /** Where the share starts, once for each reply. */
    synchronized @Nullable Start newStart(long now) {
        Reading last = reading;
        if (last == null || started) {
            return null;
        }
        started = true;
        Meter meter = last.meter();
        long age = now - heardMicros;
        long running = meter.startsAtFirstUse() ? last.wholeInMicros() : 0;
        long counts = running > 0
                ? running
                : meter.kind() == Meter.Kind.FIXED_WINDOW
                        ? meter.windowAround(last.atMicros()).end() - last.atMicros()
                        : last.windowMicros();
        inShare = age < counts ? lacking : 0;
        return new Start(last.usedAfter(age), inShare, Math.max(0, running - age));
    }

    /** How much longer the counter is in use, by the last reply. */
    synchronized long wholeIn(long now) {
        return reading == null ? 0 : Math.max(0, reading.wholeInMicros() - (now - heardMicros));
    }

    synchronized void chargeShare(long amount) {
        inShare = ExactMath.add(inShare, amount);
    }

    /** The most of this node's own use that the share counts. */
    synchronized long inShare() {
        return inShare;
    }

    /** The allowance that holds in place of a recent reading, if one does. */
    synchronized @Nullable Allowance allowance(Meter meter, long now) {
        if (meter.fallback() != Meter.Fallback.LOCAL
                || meter.outageAllowancePercent() >= 100
                || (reading != null && now - heardMicros <= READING_LIFE_MICROS)) {
            return null;
        }
        if (allowance == null) {
            allowance = new Allowance(now);
        }
        return allowance;
    }

    /** Counts a charge that the fallback is about to admit, or takes back one that it has refused. */
    synchronized void admit(long amount) {
        admitted += amount;
        inDoubt += amount;
        keepIfOwing();
    }

    /** An admitted charge is now in Redis, or due, or given up. */
    synchronized void resolve(long amount) {
        inDoubt -= amount;
        keepIfOwing();
    }

    synchronized List<Delivery> due() {
        return due == null ? List.of() : List.copyOf(due);
    }

    synchronized void add(Delivery delivery) {
        if (due == null) {
            due = new LinkedHashSet<>(2);
        }
        due.add(delivery);
        keepIfOwing();
    }

    synchronized void remove(Delivery delivery) {
        if (due != null && due.remove(delivery) && due.isEmpty()) {
            due = null;
        }
        keepIfOwing();
    }

    synchronized void hold(long slot) {
        if (slots == null) {
            slots = new HashSet<>(2);
        }
        slots.add(slot);
    }

    synchronized void free(long slot) {
        if (slots != null && slots.remove(slot) && slots.isEmpty()) {
            slots = null;
        }
    }

    synchronized boolean holds(long slot) {
        return slots != null && slots.contains(slot);
    }

    private void keepIfOwing() {
        if (inDoubt > 0 || due != null) {
            owing.putIfAbsent(name, this);
        } else {
            owing.remove(name, this);
        }
    }
}
