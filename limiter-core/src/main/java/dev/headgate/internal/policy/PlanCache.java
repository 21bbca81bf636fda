package dev.headgate.internal.policy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.Plan;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Window;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The answers of an application's plan resolver, which may be slow or broken.
 *
 * <p>Only a customer's first calls wait for it, and all of them together no longer than the timeout. After that the last
 * answer serves while one look-up at a time refreshes it in the background. With no answer yet, there is no plan.
 */
public final class PlanCache {

    private static final Logger LOG = LoggerFactory.getLogger(PlanCache.class);
    private static final int MAX_CUSTOMERS = 100_000;
    private static final long RETRY_MICROS = 5 * Window.SECOND;

    private final String name;
    private final PlanLookup resolver;
    private final Executor executor;
    private final LongSupplier clock;
    private final LogThrottle failures = new LogThrottle();
    private final Cache<String, Entry> entries = Caffeine.newBuilder()
            .maximumSize(MAX_CUSTOMERS)
            .executor(Runnable::run)
            .build();

    public PlanCache(String name, PlanLookup resolver, Executor executor, LongSupplier clock) {
        this.name = name;
        this.resolver = resolver;
        this.executor = executor;
        this.clock = clock;
    }

    @Nullable
    Plan get(Identity who) {
        Entry entry = entries.get(who.key(), key -> new Entry(null));
        long now = clock.getAsLong();
        if (now >= entry.staleAt && entry.beginLoading(now)) {
            try {
                executor.execute(() -> load(entry, who.value()));
            } catch (RejectedExecutionException e) {
                failed(entry, "too many look-ups are waiting");
            }
        }
        if (entry.answered.getCount() > 0 && !entry.await() && failures.isDue()) {
            LOG.warn("The plan resolver {} is slow, so callers keep their last known plan, if any", name);
        }
        return entry.plan;
    }

    private void load(Entry entry, String customer) {
        try {
            entry.plan = resolver.lookup().apply(customer);
            entry.done(clock.getAsLong() + TimeUnit.MICROSECONDS.convert(resolver.keepFor()));
        } catch (Throwable e) {
            // The message is left out, since it is likely to quote the key.
            StackTraceElement[] trace = e.getStackTrace();
            failed(entry, e.getClass().getName() + (trace.length > 0 ? " at " + trace[0] : ""));
        }
    }

    private void failed(Entry entry, String cause) {
        if (failures.isDue()) {
            LOG.warn("The plan resolver {} failed, so callers keep their last known plan, if any: {}", name, cause);
        }
        entry.done(clock.getAsLong() + RETRY_MICROS);
    }

    /** The entry is replaced, so that a look-up that began earlier cannot bring the old answer back. */
    public void forget(String customer) {
        entries.asMap().computeIfPresent(Identity.keyOf(customer), (key, old) -> new Entry(old.plan));
    }

    private final class Entry {
        final CountDownLatch answered = new CountDownLatch(1);
        volatile @Nullable Plan plan;
        volatile long staleAt = Long.MIN_VALUE;
        volatile long patienceEndsNanos;

        Entry(@Nullable Plan lastKnown) {
            plan = lastKnown;
        }

        /** Whether the look-up is this caller's to start. The entry is not stale again until that is done. */
        synchronized boolean beginLoading(long now) {
            if (now < staleAt) {
                return false;
            }
            patienceEndsNanos = System.nanoTime() + resolver.timeout().toNanos();
            staleAt = Long.MAX_VALUE;
            return true;
        }

        void done(long nextStaleAt) {
            staleAt = nextStaleAt;
            answered.countDown();
        }

        boolean await() {
            try {
                return answered.await(patienceEndsNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    }
}
