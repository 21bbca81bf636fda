package dev.headgate.internal.observe;

import dev.headgate.Cost;
import dev.headgate.Usage;
import dev.headgate.internal.fleet.CallerName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One caller's counters under one policy, on the plan of the call that it came from. It never gives up a secret key. */
public interface Account {
    /**
     * Where the caller stands.
     *
     * @param estimate whether Redis did not answer
     * @param block what stands for the caller's block, if they have one
     * @param planIsLastSeen whether the plan is that of the caller's last call, which only a request could confirm
     */
    record Balance(
            List<Usage> limits, boolean estimate, @Nullable String plan, boolean planIsLastSeen, List<Usage> block) {}

    /** A small value that is equal for all accounts on the same counters. */
    Object holder();

    /** The same account, fit to be kept: its size does not depend on the length of its key. */
    Account compact();

    CallerName name();

    String policy();

    Balance balance();

    /** As {@link dev.headgate.Limiter#reset(dev.headgate.Call)}. */
    void reset();

    /** As {@link dev.headgate.Limiter#grant(dev.headgate.Call)}. */
    void grant(Cost extra);

    /** Throws an {@link IllegalArgumentException} if the key was typed, and no request can have it. */
    void checkCanCall();

    /** As {@link dev.headgate.Limiter#lift}. */
    void lift(String by);

    /** Has every node's admin page list the lock-out that has just begun. */
    void listLockout(long micros);
}
