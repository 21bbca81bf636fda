package dev.headgate;

import dev.headgate.internal.fleet.Fleet;
import dev.headgate.internal.observe.Console;
import java.lang.reflect.Field;

/** For tests that count what decisions do to Redis, or hold back its replies. */
public final class Fleets {
    private Fleets() {}

    /** Stops a limiter's regular exchange with the other nodes, and takes its report out of Redis. */
    public static Limiter leave(Limiter limiter) {
        Console console = Console.of(limiter);
        try {
            Field fleet = console.getClass().getDeclaredField("fleet");
            fleet.setAccessible(true);
            ((Fleet) fleet.get(console)).close(true);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the console has no fleet", e);
        }
        return limiter;
    }
}
