package dev.headgate.internal.store.memory;

import dev.headgate.internal.store.Meter;

/** A counter with entries, which can take the room of many ordinary ones. */
abstract class GrowingCounter extends Counter {
    /** For the store: as how many ordinary counters this one is booked. */
    int weight = 1;

    GrowingCounter(Meter meter, long now) {
        super(meter, now);
    }

    /** The heap that the entries take, beyond the few that an ordinary counter has room for. */
    abstract long extraBytes();
}
