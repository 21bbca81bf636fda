package dev.headgate.spring;

import dev.headgate.Limiter;
import dev.headgate.internal.observe.Console;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/**
 * Holds up a closing context until running calls have settled: after the web server has stopped, and before the task
 * executors stop or any bean is destroyed.
 *
 * <p>It leaves the limiter open, since tasks and the beans that depend on it may use it until it is destroyed itself.
 */
final class ShutdownLifecycle implements SmartLifecycle {
    /** Higher phases stop first. The web server's are 1024 and 2048 below the default, and the executors' is half of it. */
    private static final int PHASE = DEFAULT_PHASE - 4096;

    private final Limiter limiter;
    private final ConfigurableApplicationContext context;
    private volatile boolean running;

    ShutdownLifecycle(Limiter limiter, ConfigurableApplicationContext context) {
        this.limiter = limiter;
        this.context = context;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        // A context that is only paused goes on later, and so do its calls.
        if (context.isClosed()) {
            Console.of(limiter).awaitRunningCalls();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
