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
 * body that is outside the bounds, or out of reach, is left to the container.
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
        return (request.getContentLengthLong() > 0 || request.getHeader("Transfer-Encoding") != null)
                && request.getProtocol().startsWith("HTTP/1")
                && request.getDispatcherType() != DispatcherType.INCLUDE
                && request.getDispatcherType() != DispatcherType.ERROR;
    }

    /** Sends the refusal that has been written. True if a discard has taken over the request, and will complete it. */
    boolean begin(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getContentLengthLong() > bounds.bytes()) {
            return false;
        }
        if (!request.isAsyncStarted() && !request.isAsyncSupported()) {
            warnOfNoAsync(request);
            return false;
        }
        response.flushBuffer();
        boolean waitsToBeAsked = request.getHeader("Expect") != null;
        // An earlier filter may be holding the refusal back.
        if ((waitsToBeAsked && !response.isCommitted()) || !room.tryAcquire()) {
            return false;
        }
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

    /** A blocking read has no deadline, so clients that are refused could take all of the container's threads. */
    private static void warnOfNoAsync(HttpServletRequest request) {
        long length = request.getContentLengthLong();
        if ((length < 0 || length > HARMLESS_BYTES) && Notices.isFirst(request.getServletContext(), "no-async")) {
            LOG.warn("A refused request's body cannot be discarded, so its client may get a broken pipe in place of the"
                    + " refusal. Set async-supported on the rate limit filter, and on the request's other filters and"
                    + " its servlet.");
        }
    }
}
