package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step.Receipt;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Calls in progress. Each holds a slot by id until it frees it or fails to renew it, so both can safely be repeated. */
final class Slots extends GrowingCounter {
    /** Nobody knows when a call will end, so a refused one is told to look again after this long. */
    private static final long RETRY_MICROS = 1_000_000;

    private static final int ORDINARY_SLOTS = 4;
    private static final int BYTES_PER_SLOT = 96;

    private final Map<Long, Long> expiries = new LinkedHashMap<>(4);

    Slots(Meter meter, long now) {
        super(meter, now);
    }

    @Override
    long extraBytes() {
        return (long) Math.max(0, expiries.size() - ORDINARY_SLOTS) * BYTES_PER_SLOT;
    }

    @Override
    void setBack(long micros, long setTo) {
        expiries.replaceAll((slot, expiry) -> expiry - micros);
        super.setBack(micros, setTo);
    }

    @Override
    void elapse(long now) {
        Iterator<Long> oldestFirst = expiries.values().iterator();
        while (oldestFirst.hasNext() && oldestFirst.next() <= now) {
            oldestFirst.remove();
        }
        if (expiries.isEmpty()) {
            generation = NO_GENERATION;
        }
    }

    @Override
    long used() {
        return expiries.size();
    }

    @Override
    long timeUntil(long level) {
        return RETRY_MICROS;
    }

    @Override
    long add(long amount, long slot) {
        expiries.remove(slot);
        expiries.put(slot, time + meter.windowMicros());
        return slot;
    }

    @Override
    boolean honours(Receipt receipt) {
        return true;
    }

    @Override
    void giveBack(long amount, Receipt receipt) {
        expiries.remove(receipt.mark());
    }

    /** Slots have no window to grant more for. */
    @Override
    void grant(long amount) {}

    @Override
    void clear() {
        expiries.clear();
    }
}
