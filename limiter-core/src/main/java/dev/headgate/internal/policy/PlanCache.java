package dev.headgate.internal.policy;

import com.github.benmanes.caffeine.cache.AsyncCacheLoader;
import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.Plan;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Window;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The answers of an application's plan resolver, which may be slow or broken.
 *
 * <p>Only a customer's first calls wait for it, and all of them together no longer than the timeout. After that the last
 * answer serves while Caffeine refreshes it in the background. With no answer yet, there is no plan.
 */
public final class PlanCache {
    private static final Logger LOG = LoggerFactory.getLogger(PlanCache.class);
    private static final int MAX_CUSTOMERS = 100_000;

    /** A key counts as one more customer for each this many characters. */
    private static final int KEY_LENGTH = 256;

    private static final long RETRY_MICROS = 5 * Window.SECOND;

    /** A failed look-up repeats the answer before it, and is stale sooner. */
    private record Answer(@Nullable Plan plan, long staleAtMicros) {}

    private final String name;
    private final PlanLookup resolver;
    private final Executor executor;
    private final LongSupplier clock;
    private final LogThrottle failures = new LogThrottle();
    private final AsyncLoadingCache<String, Answer> answers = bounded().buildAsync(new Loader());

    /** The last plans of customers who were forgotten, which serve if their next look-up fails. */
    private final Cache<String, Plan> forgotten = bounded().build();

    public PlanCache(String name, PlanLookup resolver, Executor executor, LongSupplier clock) {
        this.name = name;
        this.resolver = resolver;
        this.executor = executor;
        this.clock = clock;
    }

    private static Caffeine<String, Object> bounded() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(MAX_CUSTOMERS)
                .<String, Object>weigher((customer, value) -> 1 + customer.length() / KEY_LENGTH);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The cache takes the result of a refresh.
    @Nullable
    Plan get(Identity who) {
        CompletableFuture<Answer> future = answers.get(who.value());
        Answer answer = future instanceof Lookup lookup ? lookup.await() : future.join();
        if (clock.getAsLong() >= answer.staleAtMicros()) {
            answers.synchronous().refresh(who.value());
        }
        return answer.plan();
    }

    /** A look-up that began earlier cannot bring the old answer back. */
    public void forget(String customer) {
        answers.asMap().computeIfPresent(customer, (same, future) -> {
            Plan last = (future instanceof Lookup lookup ? lookup.soFar() : future.join()).plan();
            if (last != null) {
                forgotten.put(customer, last);
            }
            return null;
        });
    }

    private final class Loader implements AsyncCacheLoader<String, Answer> {
        @Override
        public CompletableFuture<Answer> asyncLoad(String customer, Executor unused) {
            return new Lookup(forgotten.asMap().remove(customer)).start(customer);
        }

        @Override
        public CompletableFuture<Answer> asyncReload(String customer, Answer old, Executor unused) {
            // Another caller's refresh may have ended since this one saw a stale answer.
            return clock.getAsLong() < old.staleAtMicros()
                    ? CompletableFuture.completedFuture(old)
                    : new Lookup(old.plan()).start(customer);
        }
    }

    /** One call of the resolver. It never fails, since Caffeine would log the exception, which may quote the key. */
    private final class Lookup extends CompletableFuture<Answer> {
        private final long deadlineNanos =
                System.nanoTime() + resolver.timeout().toNanos();
        private final Answer meanwhile;

        Lookup(@Nullable Plan lastKnown) {
            this.meanwhile = new Answer(lastKnown, Long.MAX_VALUE);
        }

        Lookup start(String customer) {
            try {
                executor.execute(() -> ask(customer));
            } catch (RejectedExecutionException e) {
                fail("too many look-ups are waiting");
            }
            return this;
        }

        private void ask(String customer) {
            try {
                Plan plan = resolver.lookup().apply(customer);
                complete(new Answer(plan, clock.getAsLong() + TimeUnit.MICROSECONDS.convert(resolver.keepFor())));
            } catch (Throwable e) {
                StackTraceElement[] trace = e.getStackTrace();
                fail(e.getClass().getName() + (trace.length > 0 ? " at " + trace[0] : ""));
            }
        }

        private void fail(String cause) {
            if (failures.isDue()) {
                LOG.warn("The plan resolver {} failed, so callers keep their last known plan, if any: {}", name, cause);
            }
            complete(new Answer(meanwhile.plan(), clock.getAsLong() + RETRY_MICROS));
        }

        Answer soFar() {
            return getNow(meanwhile);
        }

        Answer await() {
            try {
                return isDone() ? join() : get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (TimeoutException | ExecutionException e) {
                if (failures.isDue()) {
                    LOG.warn("The plan resolver {} is slow, so callers keep their last known plan, if any", name);
                }
            }
            return soFar();
        }
    }
}
