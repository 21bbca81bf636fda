package dev.headgate.internal.store.outage;

import dev.headgate.internal.store.Step;
import java.util.function.LongConsumer;

/** What this node last heard from Redis of each counter, from which the fallback starts in an outage. */
public interface LastReadings {
    /** Hands over what is now in use of a step's counter, once for each reply. Other callers wait until that is done. */
    void ifNew(Step step, LongConsumer used);
}
