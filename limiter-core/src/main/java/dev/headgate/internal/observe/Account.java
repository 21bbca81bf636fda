package dev.headgate.internal.observe;

import dev.headgate.Cost;
import dev.headgate.Usage;
import java.util.List;

/** One caller's counters under one policy, on the plan of the call that it came from. It never gives up a secret key. */
public interface Account {
    /** It is an estimate if Redis did not answer. */
    record Balance(List<Usage> limits, boolean estimate) {}

    /** A small value that is equal for all accounts on the same counters. */
    Object holder();

    /** The same account, fit to be kept: its size does not depend on the length of its key. */
    Account compact();

    /** Names the account in place of its key, and is the same on every node. */
    String id();

    String policy();

    /** Where the key came from, such as {@code header:x-api-key}, or {@code ip} for a caller who had none. */
    String source();

    /** The key if it is no secret, else the start of its digest, as in logs and alerts. */
    String label();

    Balance balance();

    /** As {@link dev.headgate.Limiter#reset(dev.headgate.Call)}. */
    void reset();

    /** As {@link dev.headgate.Limiter#grant(dev.headgate.Call)}. */
    void grant(Cost extra);
}
