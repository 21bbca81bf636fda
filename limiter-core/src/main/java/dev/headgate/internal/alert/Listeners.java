package dev.headgate.internal.alert;

import dev.headgate.LimiterListener;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.WorkerPool;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands events to the application's listeners, in order and off the request path. */
public final class Listeners implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
    private static final int BACKLOG = 10_000;

    private final List<LimiterListener> listeners;
    private final WorkerPool worker = new WorkerPool("headgate-listeners", 1, BACKLOG);
    private final LogThrottle faults = new LogThrottle();

    public Listeners(List<LimiterListener> listeners) {
        this.listeners = List.copyOf(listeners);
    }

    boolean isEmpty() {
        return listeners.isEmpty();
    }

    public void tell(Consumer<LimiterListener> event) {
        if (listeners.isEmpty()) {
            return;
        }
        try {
            worker.execute(() -> listeners.forEach(listener -> tell(listener, event)));
        } catch (RejectedExecutionException e) {
            if (faults.isDue()) {
                LOG.warn("Events are being dropped, since the listeners are {} behind or closed", BACKLOG);
            }
        }
    }

    private void tell(LimiterListener listener, Consumer<LimiterListener> event) {
        try {
            event.accept(listener);
        } catch (Throwable e) {
            if (faults.isDue()) {
                LOG.warn("The listener {} threw", listener.getClass().getName(), e);
            }
        }
    }

    @Override
    public void close() {
        worker.close();
    }
}
