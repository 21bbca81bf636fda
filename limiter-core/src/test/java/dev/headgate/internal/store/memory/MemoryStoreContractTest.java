package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.AlgorithmContract;
import dev.headgate.internal.store.CalendarContract;
import dev.headgate.internal.store.FirstUseContract;
import dev.headgate.internal.store.LockoutContract;
import dev.headgate.internal.store.Timeline;
import java.util.concurrent.atomic.AtomicLong;

class MemoryStoreContractTest implements AlgorithmContract, CalendarContract, FirstUseContract, LockoutContract {
    @Override
    public int logEntries() {
        return SlidingLog.MAX_ENTRIES;
    }

    @Override
    public Timeline timeline() {
        AtomicLong clock = new AtomicLong();
        return new Timeline(new MemoryStore(clock::get, Timeline.STILL, 100), clock);
    }
}
