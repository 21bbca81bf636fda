package dev.headgate.sample;

import dev.headgate.Limiter;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the process does when it is told to stop: it lets requests finish, stops Jetty, and closes the limiter last. */
record Shutdown(Server server, GracefulHandler requests, Duration timeout, Limiter limiter) implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Shutdown.class);

    @Override
    public void run() {
        try (limiter) {
            awaitRequests();
            server.stop();
        } catch (Exception e) {
            LOG.error("Jetty did not stop cleanly", e);
        }
    }

    /** New requests get a 503 meanwhile. Jetty's own stop timeout would also cut the idle timeout to a second. */
    private void awaitRequests() throws InterruptedException, ExecutionException {
        try {
            requests.shutdown().get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            LOG.warn(
                    "Cutting off {} request(s) after {} s; raise --shutdown-timeout to let them finish",
                    requests.getCurrentRequestCount(),
                    timeout.toSeconds());
        }
    }
}
