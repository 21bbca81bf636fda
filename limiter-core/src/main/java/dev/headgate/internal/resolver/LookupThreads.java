package dev.headgate.internal.resolver;

import dev.headgate.internal.concurrent.WorkerPool;

/**
 * The threads that run plan resolvers. Anybody can make keys up, so customers whom this node knows have threads of their
 * own, and so do keys that come again after a look-up that failed or found no room.
 */
public final class LookupThreads implements AutoCloseable {
    private static final String NAME = "headgate-plans";

    final WorkerPool newKeys = new WorkerPool(NAME, 8, 1_000);
    final WorkerPool returningKeys = new WorkerPool(NAME, 2, 1_000);
    final WorkerPool customers = new WorkerPool(NAME, 4, 100_000);

    @Override
    public void close() {
        newKeys.close();
        returningKeys.close();
        customers.close();
    }
}
