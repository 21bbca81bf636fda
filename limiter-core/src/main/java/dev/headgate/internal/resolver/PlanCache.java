package dev.headgate.internal.resolver;

import com.github.benmanes.caffeine.cache.AsyncCacheLoader;
import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.Plan;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Window;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The answers of an application's plan resolver, which may be slow or broken.
 *
 * <p>Only a customer's first calls wait for it, and all of them together no longer than the timeout. After that the last
 * answer serves while Caffeine refreshes it in the background. With no answer yet, the plan is unknown.
 *
 * <p>Plans are also kept apart from the answers for keys that have none, so a flood of made-up keys evicts no plan.
 */
public final class PlanCache {
    private static final Logger LOG = LoggerFactory.getLogger(PlanCache.class);
    private static final int MAX_CUSTOMERS = 100_000;

    private static final long RETRY_MICROS = 5 * Window.SECOND;

    /** A caller's plan, if any. It is unknown if the resolver has never answered for them. */
    public record Found(@Nullable Plan plan, boolean unknown) {
        public static final Found NONE = new Found(null, false);
        public static final Found UNKNOWN = new Found(null, true);
    }

    /** A failed look-up repeats the answer before it, and is stale sooner. */
    private record Answer(Found found, long staleAtMicros) {}

    /** Equal by the key, whose length is bounded. Only the instance that starts a refresh holds the whole value. */
    private static final class Customer {
        private final String key;
        private final String value;
        private long fingerprint;

        Customer(String key, String value) {
            this.key = key;
            this.value = value;
        }

        String key() {
            return key;
        }

        String value() {
            return value;
        }

        /** Only the thread that hears other nodes asks for it. */
        long fingerprint() {
            fingerprint = fingerprint == 0 ? Identity.fingerprint(key) : fingerprint;
            return fingerprint;
        }

        static Customer stored(String key) {
            return new Customer(key, key);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Customer that && key.equals(that.key);
        }

        @Override
        public int hashCode() {
            return key.hashCode();
        }
    }

    private final String name;
    private final PlanLookup resolver;
    private final LookupThreads threads;
    private final LongSupplier clock;
    private final LogThrottle failures = new LogThrottle();
    private final AsyncLoadingCache<Customer, Answer> answers = bounded().buildAsync(new Loader());

    private final Cache<String, Plan> lastPlans = bounded().build();

    /** The last look-up begun for each key, until it ends. Only its answer is kept as the last plan. */
    private final Map<String, Lookup> running = new ConcurrentHashMap<>();

    public PlanCache(String name, PlanLookup resolver, LookupThreads threads, LongSupplier clock) {
        this.name = name;
        this.resolver = resolver;
        this.threads = threads;
        this.clock = clock;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The cache takes the result of a refresh.
    public Found get(Identity who) {
        long asked = clock.getAsLong();
        CompletableFuture<Answer> future = answers.get(
                Customer.stored(who.key()), (stored, unused) -> lookUp(new Customer(who.key(), who.value())));
        Answer answer = future instanceof Lookup lookup ? lookup.await() : future.join();
        if (asked >= answer.staleAtMicros()) {
            answers.synchronous().refresh(new Customer(who.key(), who.value()));
        }
        return answer.found();
    }

    /** A look-up that began earlier cannot bring the old answer back. */
    public void forget(String customer) {
        answers.synchronous().invalidate(Customer.stored(Identity.keyOf(customer)));
    }

    /** As {@link #forget(String)}, for another node, which tells no key. */
    public void forget(LongPredicate fingerprints) {
        for (Customer customer : answers.asMap().keySet()) {
            if (fingerprints.test(customer.fingerprint())) {
                answers.synchronous().invalidate(customer);
            }
        }
    }

    private static Caffeine<Object, Object> bounded() {
        return Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_CUSTOMERS);
    }

    private Lookup lookUp(Customer customer) {
        Plan last = lastPlans.getIfPresent(customer.key());
        return last == null
                ? new Lookup(Found.UNKNOWN).start(customer, threads.newKeys)
                : new Lookup(new Found(last, false)).start(customer, threads.customers);
    }

    private final class Loader implements AsyncCacheLoader<Customer, Answer> {
        @Override
        public CompletableFuture<Answer> asyncLoad(Customer customer, Executor unused) {
            return lookUp(customer);
        }

        @Override
        public CompletableFuture<Answer> asyncReload(Customer customer, Answer old, Executor unused) {
            // Another caller's refresh may have ended since this one saw a stale answer.
            return clock.getAsLong() < old.staleAtMicros()
                    ? CompletableFuture.completedFuture(old)
                    : new Lookup(old.found())
                            .start(customer, old.found().plan() == null ? threads.returningKeys : threads.customers);
        }
    }

    /** One call of the resolver. It never fails, since Caffeine would log the exception, which may quote the key. */
    private final class Lookup extends CompletableFuture<Answer> {
        private final long deadlineNanos =
                System.nanoTime() + resolver.timeout().toNanos();
        private final Answer meanwhile;

        Lookup(Found lastKnown) {
            this.meanwhile = new Answer(lastKnown, Long.MAX_VALUE);
        }

        Lookup start(Customer customer, Executor executor) {
            running.put(customer.key(), this);
            try {
                executor.execute(() -> ask(customer));
            } catch (RejectedExecutionException e) {
                running.remove(customer.key(), this);
                // The resolver is not at fault, so a key that comes again is asked for at once.
                fail("too many look-ups are waiting", 0);
            }
            return this;
        }

        private void ask(Customer customer) {
            try {
                Plan plan = resolver.lookup().apply(customer.value());
                running.computeIfPresent(customer.key(), (key, latest) -> {
                    if (!equals(latest)) {
                        return latest;
                    }
                    lastPlans.asMap().compute(key, (same, old) -> plan);
                    return null;
                });
                complete(new Answer(
                        new Found(plan, false), clock.getAsLong() + TimeUnit.MICROSECONDS.convert(resolver.keepFor())));
            } catch (Throwable e) {
                running.remove(customer.key(), this);
                // The message is left out, since it is likely to quote the key.
                StackTraceElement[] trace = e.getStackTrace();
                fail(e.getClass().getName() + (trace.length > 0 ? " at " + trace[0] : ""), RETRY_MICROS);
            }
        }

        private void fail(String cause, long retryMicros) {
            if (failures.isDue()) {
                LOG.warn("The plan resolver {} failed, so callers keep their last known plan, if any: {}", name, cause);
            }
            complete(new Answer(meanwhile.found(), clock.getAsLong() + Math.max(1, retryMicros)));
        }

        Answer await() {
            long nanosLeft = isDone() ? 0 : deadlineNanos - System.nanoTime();
            if (nanosLeft > 0 && PendingPlan.isWanted()) {
                throw new PendingPlan(this, nanosLeft);
            }
            try {
                return isDone() ? join() : get(nanosLeft, TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (TimeoutException | ExecutionException e) {
                if (failures.isDue()) {
                    LOG.warn("The plan resolver {} is slow, so callers keep their last known plan, if any", name);
                }
            }
            return getNow(meanwhile);
        }
    }
}
