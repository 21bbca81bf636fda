package dev.headgate.internal.store.memory;

/** Lets the tests of other packages hold the script and the model to the same cap. */
public final class SlidingLogs {
    public static final int MAX_ENTRIES = SlidingLog.MAX_ENTRIES;

    private SlidingLogs() {}
}
