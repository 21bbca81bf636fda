package dev.headgate.internal.engine;

import dev.headgate.internal.store.Store;
import dev.headgate.internal.store.redis.FleetScript;
import org.jspecify.annotations.Nullable;

/** The counters, and the way to the other nodes if there are any. */
record OpenedStore(Store store, @Nullable FleetScript fleet) {}
