package dev.headgate.internal.store;

import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Ids for slots, each of which no other holder has, on any node. */
public final class SlotIds {
    /** Ids stay below 2^53, where Lua is exact. Nodes start far apart. */
    private static final AtomicLong NEXT_ID = new AtomicLong(new SecureRandom().nextLong(1, 1L << 52));

    private SlotIds() {}

    public static long next() {
        return NEXT_ID.getAndIncrement();
    }
}
