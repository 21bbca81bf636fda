package dev.headgate.internal.fleet;

import dev.headgate.internal.model.Identity;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.redis.FleetScript;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Does what an operator has asked for once, however often the request is sent within a day, and to whichever node. */
public final class OnceOnly {
    private static final Duration LIFE = Duration.ofDays(1);
    private static final int MAX_LOCAL = 10_000;

    /** The names are stored. */
    public enum Earlier {
        /** This was the first time, and the action has now been done. */
        NONE,
        /** An earlier request began it, and nobody knows whether that took effect. */
        BEGUN,
        DONE
    }

    private final @Nullable FleetScript redis;
    private final Map<String, String> local = Collections.synchronizedMap(new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, String> eldest) {
            return size() > MAX_LOCAL;
        }
    });

    OnceOnly(@Nullable FleetScript redis) {
        this.redis = redis;
    }

    /**
     * Runs the action unless the request has been seen.
     *
     * @param action throws an {@link IllegalArgumentException} only if it has done nothing
     * @throws IllegalStateException if Redis cannot say; the action has then not been run
     */
    public Earlier run(String request, Runnable action) {
        String id = Identity.digest(request).substring(0, 32);
        try {
            String earlier = mark(id, Earlier.BEGUN, false);
            if (earlier != null && !earlier.equals(Earlier.NONE.name())) {
                return Earlier.valueOf(earlier);
            }
        } catch (RemoteFailure e) {
            throw new IllegalStateException("Redis does not answer, so nothing was done", e);
        }
        try {
            action.run();
        } catch (IllegalArgumentException nothingDone) {
            note(id, Earlier.NONE);
            throw nothingDone;
        }
        note(id, Earlier.DONE);
        return Earlier.NONE;
    }

    private void note(String id, Earlier state) {
        try {
            mark(id, state, true);
        } catch (RemoteFailure e) {
            // A repeat is told that it may have been done, which is safe.
        }
    }

    private @Nullable String mark(String id, Earlier state, boolean replace) {
        if (redis != null) {
            return redis.mark(id, state.name(), state == Earlier.NONE ? Duration.ofMillis(1) : LIFE, replace);
        }
        return state == Earlier.NONE
                ? local.remove(id)
                : replace ? local.put(id, state.name()) : local.putIfAbsent(id, state.name());
    }
}
