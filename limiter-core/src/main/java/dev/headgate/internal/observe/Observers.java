package dev.headgate.internal.observe;

import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.internal.concurrent.Clocks;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.listener.Listeners;
import dev.headgate.internal.listener.Reports;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.observe.Observer.Reply;
import dev.headgate.internal.observe.Observer.Result;
import dev.headgate.internal.observe.Observer.Tier;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledLimit;
import dev.headgate.internal.policy.LimitCompiler;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.StoreListener;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells metrics and the admin page what the limiter does, and listeners of its refusals. While none is there, a call pays one look at a field.
 *
 * <p>A call is reported once, when it has its permit, however often the store was asked while it waited.
 */
public final class Observers implements StoreListener {
    private static final Logger LOG = LoggerFactory.getLogger(Observers.class);

    private final AccountFactory accounts;
    private final Store store;
    private final Listeners listeners;
    private final LongSupplier clock;
    private final boolean anyListener;

    private final Set<Observer> attached = new LinkedHashSet<>();
    private final LogThrottle faults = new LogThrottle();
    private volatile Observer @Nullable [] all;
    private volatile boolean countSpending;

    public Observers(AccountFactory accounts, Store store, Listeners listeners, LongSupplier clock) {
        this.listeners = listeners;
        this.clock = clock;
        this.anyListener = listeners.takeRefusals();
        this.accounts = accounts;
        this.store = store;
    }

    public synchronized void attach(Observer observer) {
        attached.add(observer);
        publish();
    }

    public synchronized void detach(Observer observer) {
        attached.remove(observer);
        publish();
    }

    private void publish() {
        all = attached.isEmpty() ? null : attached.toArray(Observer[]::new);
        countSpending = attached.stream().anyMatch(Observer::countsSpending);
        store.listen(attached.isEmpty() ? null : this);
    }

    public boolean any() {
        return anyListener || all != null;
    }

    public boolean countSpending() {
        return countSpending;
    }

    public void spent(String policy, @Nullable String plan, String unit, long change) {
        if (countSpending) {
            tell(observer -> observer.spent(policy, plan, unit, change));
        }
    }

    public void tell(Consumer<? super Observer> event) {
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

    /** Reports a call that took the fast path. */
    public void decided(CompiledLimit limit, Identity who, Permit permit) {
        boolean granted = permit.granted();
        Account account = accounts.of(limit.policy(), who, limit.basis());
        report(account, granted ? Result.GRANTED : Result.REFUSED, granted ? null : limit.name());
        if (granted) {
            spent(limit.policy().name(), null, Units.REQUESTS, 1);
        } else if (anyListener) {
            refused(limit.policy(), who, permit.tightest());
        }
    }

    private void refused(Policy policy, Identity who, Optional<Usage> usage) {
        listeners.tell(new Reports.OfRefusal(
                Clocks.instant(clock.getAsLong()), policy.name(), who, usage, policy.mode() == Policy.Mode.SHADOW));
    }

    /**
     * Reports a call to each of its policies and callers.
     *
     * @param answered the charges that the outcome is about. A queue that refuses a call answers only for its own.
     */
    public void decided(List<Charge> charges, List<Charge> answered, Outcome outcome) {
        for (int i = 0; any() && i < charges.size(); i++) {
            if (Charge.isFirstOfHolder(charges, i)) {
                decided(charges.get(i), answered, outcome);
            }
        }
    }

    private void decided(Charge first, List<Charge> answered, Outcome outcome) {
        Policy policy = first.limit().policy();
        int longest = outcome.applied() ? -1 : refuser(answered, outcome, first);
        CompiledLimit refuser = longest < 0 ? null : answered.get(longest).limit();
        Result result;
        if (outcome.applied()) {
            result = Result.GRANTED;
        } else if (refuser == null && refuser(answered, outcome, null) >= 0) {
            return;
        } else if (policy.mode() == Policy.Mode.SHADOW) {
            result = Result.SHADOW_REFUSED;
        } else if (refuser != null) {
            result = Result.REFUSED;
        } else if (!outcome.degraded()
                || policy.onOutage() == Policy.OnOutage.DENY
                || LimitCompiler.isNoPlan(first.limit())) {
            result = Result.UNAVAILABLE;
        } else {
            return;
        }
        Account account = accounts.of(policy, first.who(), first.limit().basis());
        Reading.Lockout lockout = outcome.applied() ? null : lockout(answered, outcome, first);
        if (lockout != null && lockout.started()) {
            tell(observer -> observer.lockedOut(account, lockout.leftMicros()));
        }
        report(account, result, refuser == null ? null : refusedBy(policy, refuser, lockout));
        if (anyListener && result != Result.GRANTED) {
            refused(
                    policy,
                    first.who(),
                    longest < 0
                            ? Optional.empty()
                            : Optional.of(answered.get(longest)
                                    .usage(outcome.readings().get(longest))));
        }
    }

    private static String refusedBy(Policy policy, CompiledLimit refuser, Reading.@Nullable Lockout lockout) {
        if (lockout != null && !lockout.started()) {
            return policy.name() + " (locked out)";
        }
        if (LimitCompiler.isBlock(refuser)) {
            return policy.name() + " (blocked)";
        }
        return LimitCompiler.isPause(refuser) ? policy.name() + " (paused)" : refuser.name();
    }

    /** The lock-out of one charge's holder, as the limit that started it saw it, if one did. */
    private static Reading.@Nullable Lockout lockout(List<Charge> answered, Outcome outcome, Charge of) {
        Reading.Lockout found = null;
        for (int i = 0; i < answered.size(); i++) {
            Reading.Lockout lockout = outcome.readings().get(i).lockout();
            if (lockout != null && answered.get(i).sharesHolderWith(of) && (found == null || lockout.started())) {
                found = lockout;
            }
        }
        return found;
    }

    /** The index of the charge that was refused for longest, among those of one charge's holder or among all. Else -1. */
    private static int refuser(List<Charge> answered, Outcome outcome, @Nullable Charge of) {
        int refuser = -1;
        long longest = 0;
        for (int i = 0; i < answered.size(); i++) {
            Charge charge = answered.get(i);
            if (outcome.readings().get(i).waitMicros() > longest && (of == null || charge.sharesHolderWith(of))) {
                longest = outcome.readings().get(i).waitMicros();
                refuser = i;
            }
        }
        return refuser;
    }

    private void report(Account account, Result result, @Nullable String refusedBy) {
        tell(observer -> observer.decided(account, result, refusedBy));
    }

    /** Reports how long a call that was prepared to wait took to get its answer, or to give up. */
    public void waited(ResolvedCall call, long micros) {
        Set<String> told = new HashSet<>();
        for (Charge charge : call.charges()) {
            String policy = charge.limit().policy().name();
            if (told.add(policy)) {
                String priority = call.classUnder(charge.holder()).priority();
                tell(observer -> observer.waited(policy, priority, micros));
            }
        }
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
