package dev.headgate;

import dev.headgate.internal.store.Futures;
import dev.headgate.internal.store.LogThrottle;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.StoreListener;
import dev.headgate.internal.store.Ticker;
import dev.headgate.internal.watch.Account;
import dev.headgate.internal.watch.Observer;
import dev.headgate.internal.watch.Observer.Reply;
import dev.headgate.internal.watch.Observer.Result;
import dev.headgate.internal.watch.Observer.Tier;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells metrics and the admin page what the limiter does. While none is attached, a call pays one look at a field.
 *
 * <p>A call is reported once, when it has its permit, however often the store was asked while it waited.
 */
final class Observers implements StoreListener {
    private static final Logger LOG = LoggerFactory.getLogger(Observers.class);

    private final Engine engine;
    private final Store store;
    private final Ticker ticker;
    private final Set<Observer> attached = new LinkedHashSet<>();
    private final LogThrottle faults = new LogThrottle();
    private volatile Observer @Nullable [] all;

    Observers(Engine engine, Store store, Ticker ticker) {
        this.engine = engine;
        this.store = store;
        this.ticker = ticker;
    }

    synchronized void attach(Observer observer) {
        attached.add(observer);
        publish();
    }

    synchronized void detach(Observer observer) {
        attached.remove(observer);
        publish();
    }

    private void publish() {
        all = attached.isEmpty() ? null : attached.toArray(Observer[]::new);
        store.listen(attached.isEmpty() ? null : this);
    }

    boolean any() {
        return all != null;
    }

    void tell(Consumer<? super Observer> event) {
        Observer[] observers = all;
        for (int i = 0; observers != null && i < observers.length; i++) {
            try {
                event.accept(observers[i]);
            } catch (RuntimeException e) {
                if (faults.isDue()) {
                    LOG.warn("An event could not be recorded", e);
                }
            }
        }
    }

    /** Reports a call that took the {@link BucketFastPath}. */
    void decided(CompiledLimit limit, Identity who, boolean granted) {
        Account account = new CallerAccount(engine, limit.policy(), who, List.of(limit));
        report(account, granted ? Result.GRANTED : Result.REFUSED, granted ? null : limit.name());
    }

    /** Reports a call to each of its policies and callers, and returns its permit. */
    DecidedPermit decided(ResolvedCall call, DecidedPermit decided) {
        List<Charge> charges = call.charges();
        for (int i = 0; any() && i < charges.size(); i++) {
            if (isFirstOfHolder(charges, i)) {
                decided(charges, charges.get(i), decided);
            }
        }
        return decided;
    }

    private static boolean isFirstOfHolder(List<Charge> charges, int index) {
        for (int i = 0; i < index; i++) {
            if (charges.get(i).sharesHolderWith(charges.get(index))) {
                return false;
            }
        }
        return true;
    }

    private void decided(List<Charge> charges, Charge first, DecidedPermit decided) {
        Policy policy = first.limit().policy();
        CompiledLimit refuser = decided.granted() ? null : refuser(decided, first);
        Result result;
        if (decided.granted()) {
            result = Result.GRANTED;
        } else if (refuser == null && refuser(decided, null) != null) {
            return;
        } else if (policy.mode() == Policy.Mode.SHADOW) {
            result = Result.SHADOW_REFUSED;
        } else if (refuser != null) {
            result = Result.REFUSED;
        } else if (!decided.degraded() || policy.onOutage() == Policy.OnOutage.DENY) {
            result = Result.UNAVAILABLE;
        } else {
            return;
        }
        List<CompiledLimit> limits = new ArrayList<>(charges.size());
        for (Charge charge : charges) {
            if (charge.sharesHolderWith(first) && !LimitCompiler.isPause(charge.limit())) {
                limits.add(charge.limit());
            }
        }
        String refusedBy =
                refuser == null ? null : LimitCompiler.isPause(refuser) ? policy.name() + " (paused)" : refuser.name();
        report(new CallerAccount(engine, policy, first.who(), limits), result, refusedBy);
    }

    /** The limit that refused for longest: among those of one charge's holder, or among all. */
    private static @Nullable CompiledLimit refuser(DecidedPermit decided, @Nullable Charge of) {
        CompiledLimit refuser = null;
        long longest = 0;
        for (int i = 0; i < decided.charges.size(); i++) {
            Charge charge = decided.charges.get(i);
            if (decided.reading(i).waitMicros() > longest && (of == null || charge.sharesHolderWith(of))) {
                longest = decided.reading(i).waitMicros();
                refuser = charge.limit();
            }
        }
        return refuser;
    }

    private void report(Account account, Result result, @Nullable String refusedBy) {
        tell(observer -> observer.decided(account, result, refusedBy));
    }

    /** Reports a call that has entered the queues, when it leaves. One that gives up has waited but is not decided. */
    void follow(ResolvedCall call, long enteredMicros, boolean mayWait, CompletableFuture<Permit> result) {
        Futures.onEnd(result, (permit, cancelled) -> {
            if (mayWait) {
                long micros = ticker.micros() - enteredMicros;
                call.charges().stream()
                        .map(charge -> charge.limit().policy().name())
                        .distinct()
                        .forEach(policy -> tell(observer -> observer.waited(policy, micros)));
            }
            if (permit instanceof DecidedPermit decided) {
                decided(call, decided);
            }
        });
    }

    @Override
    public void answered(boolean askedRedis, boolean degraded) {
        Tier tier = degraded ? Tier.FALLBACK : askedRedis ? Tier.REDIS : Tier.LOCAL;
        tell(observer -> observer.answered(tier));
    }

    @Override
    public void exchanged(boolean answered, boolean timedOut, long micros) {
        Reply reply = answered ? Reply.OK : timedOut ? Reply.TIMEOUT : Reply.ERROR;
        tell(observer -> observer.calledRedis(reply, micros));
    }
}
