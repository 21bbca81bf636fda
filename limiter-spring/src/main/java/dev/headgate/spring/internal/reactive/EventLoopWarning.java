package dev.headgate.spring.internal.reactive;

import dev.headgate.Limiter;
import dev.headgate.internal.annotation.AnnotatedLimits;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.scheduler.Schedulers;

/** Says, once for each method, that one which returns a plain result can hold up an event loop. It needs Reactor. */
public final class EventLoopWarning {
    private static final Logger LOG = LoggerFactory.getLogger(EventLoopWarning.class);
    private static final Set<AnnotatedLimits> JUDGED =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private EventLoopWarning() {}

    /** Judges a method that is about to be charged on this thread. */
    public static void check(AnnotatedLimits limits, Limiter limiter) {
        if (Schedulers.isInNonBlockingThread() && JUDGED.add(limits) && limits.canBlock(limiter)) {
            LOG.warn(
                    "@RateLimited on {} waits for Redis, a plan or its turn on the thread {}, which must not block. Have the method return a Mono or Flux, or call it on Schedulers.boundedElastic()",
                    limits,
                    Thread.currentThread().getName());
        }
    }
}
