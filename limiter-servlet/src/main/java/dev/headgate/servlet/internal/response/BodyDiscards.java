package dev.headgate.servlet.internal.response;

import dev.headgate.servlet.internal.request.ContainerRequest;
import dev.headgate.servlet.internal.request.Notices;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and drops the bodies of one application's refused requests. A container soon closes a connection with a body
 * unread, and a client that writes before it reads then gets a broken pipe in place of its refusal.
 *
 * <p>The refusal is on the wire before the body is touched, so no container sends {@code 100 Continue} for our sake. A
 * body that is harmless, outside the bounds or out of reach is left to the container.
 */
final class BodyDiscards {
    static final String ATTRIBUTE = BodyDiscards.class.getName();

    private static final Logger LOG = LoggerFactory.getLogger(BodyDiscards.class);
    private static final Discard.Bounds BOUNDS =
            new Discard.Bounds(64L << 20, Duration.ofSeconds(30), Duration.ofSeconds(5));

    private static final int MAX_AT_ONCE = 256;

    /** A body of this size fits in the sockets' buffers, so its client gets to read whatever the server does. */
    private static final int HARMLESS_BYTES = 64 * 1024;

    private final Discard.Bounds bounds;
    private final Semaphore room;
    private final ScheduledThreadPoolExecutor timer;

    BodyDiscards(Discard.Bounds bounds, int maxAtOnce) {
        this.bounds = bounds;
        this.room = new Semaphore(maxAtOnce);
        // A container's timeout cannot be set once a request is suspended. The thread ends when it has nothing to time.
        this.timer = new ScheduledThreadPoolExecutor(1, task -> {
            Thread thread = new Thread(null, task, "headgate-discards", 0, false);
            thread.setDaemon(true);
            return thread;
        });
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(200, TimeUnit.MILLISECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    static BodyDiscards of(ServletContext application) {
        if (application.getAttribute(ATTRIBUTE) instanceof BodyDiscards known) {
            return known;
        }
        synchronized (BodyDiscards.class) {
            if (application.getAttribute(ATTRIBUTE) instanceof BodyDiscards known) {
                return known;
            }
            BodyDiscards made = new BodyDiscards(BOUNDS, MAX_AT_ONCE);
            application.setAttribute(ATTRIBUTE, made);
            return made;
        }
    }

    /** Whether the request has a body that could cost it its answer. HTTP/2 can end a stream and keep the connection. */
    static boolean concern(HttpServletRequest request) {
        return (request.getContentLengthLong() > HARMLESS_BYTES || request.getHeader("Transfer-Encoding") != null)
                && request.getProtocol().startsWith("HTTP/1")
                && request.getDispatcherType() != DispatcherType.INCLUDE
                && request.getDispatcherType() != DispatcherType.ERROR;
    }

    /** Sends the refusal that has been written. True if a discard has taken over the request, and will complete it. */
    boolean begin(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getContentLengthLong() > bounds.bytes()) {
            return false;
        }
        // A blocking read has no deadline, so clients that are refused could take all of the container's threads.
        if (!request.isAsyncStarted() && !request.isAsyncSupported()) {
            warnOnce(
                    request,
                    "no-async",
                    "Set async-supported on the rate limit filter, and on the request's other filters and its servlet.");
            return false;
        }
        response.flushBuffer();
        // A filter that holds the refusal back may never send it if the request goes async.
        if (!response.isCommitted()) {
            warnOnce(
                    request,
                    "held-back",
                    "An earlier filter buffers the response: put the rate limit filter in front of it.");
            return false;
        }
        if (!room.tryAcquire()) {
            return false;
        }
        boolean waitsToBeAsked = request.getHeader("Expect") != null;
        boolean begun = false;
        try {
            ServletInputStream body = new ContainerRequest(request).body();
            if (body != null && !body.isFinished()) {
                new Discard(suspend(request), body, bounds, timer, room::release).begin(waitsToBeAsked);
                begun = true;
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("The body of a refused request is left to the container", e);
        } finally {
            if (!begun) {
                room.release();
            }
        }
        return begun;
    }

    int room() {
        return room.availablePermits();
    }

    private static AsyncContext suspend(HttpServletRequest request) {
        if (request.isAsyncStarted()) {
            return request.getAsyncContext();
        }
        AsyncContext async = request.startAsync();
        async.setTimeout(0);
        return async;
    }

    private static void warnOnce(HttpServletRequest request, String topic, String cure) {
        if (Notices.isFirst(request.getServletContext(), topic)) {
            LOG.warn(
                    "A refused request's body cannot be discarded, so its client may get a broken pipe in place of the"
                            + " refusal. {}",
                    cure);
        }
    }
}
