package dev.headgate.internal.policy;

import dev.headgate.Caller;
import dev.headgate.internal.api.CallPart;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the sources of one policy that its first calls all lack, which is what a misspelt one looks like. */
final class MissingSources {
    private static final Logger LOG = LoggerFactory.getLogger(MissingSources.class);
    private static final int FIRST_CALLS = 100;

    private final String policy;
    private final List<Watch> watches = new CopyOnWriteArrayList<>();

    MissingSources(String policy) {
        this.policy = policy;
    }

    /** The effect is what follows if the source is never there, for the log. */
    Watch watch(String source, String effect) {
        Watch watch = new Watch(source, effect);
        watches.add(watch);
        return watch;
    }

    /** Those that have been reported, and have still not been seen. */
    List<String> names() {
        return watches.stream()
                .filter(watch -> !watch.seen && watch.misses.get() >= FIRST_CALLS)
                .map(watch -> watch.source)
                .distinct()
                .toList();
    }

    final class Watch {
        private final String source;
        private final String effect;
        private final AtomicInteger misses = new AtomicInteger();
        private volatile boolean seen;

        private Watch(String source, String effect) {
            this.source = source;
            this.effect = effect;
        }

        /** Calls from code that have no caller to read say nothing about a source. */
        void note(Caller caller, boolean present) {
            if (seen || CallPart.NOBODY.equals(caller)) {
                return;
            }
            if (present) {
                seen = true;
            } else if (misses.get() < FIRST_CALLS && misses.incrementAndGet() == FIRST_CALLS) {
                LOG.warn(
                        "None of the first {} calls under the policy {} had {}, so {}. Check its spelling, and that whatever sets it runs first, on the same thread",
                        FIRST_CALLS,
                        policy,
                        source,
                        effect);
            }
        }
    }
}
