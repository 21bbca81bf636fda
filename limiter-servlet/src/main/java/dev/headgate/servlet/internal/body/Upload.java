package dev.headgate.servlet.internal.body;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.InvalidRequestException;
import dev.headgate.internal.text.WaitText;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Keeps the rest of a body as it arrives, on no thread.
 *
 * <p>Threads no longer bound how many do that at once, so an application's uploads share a bound on their memory, and
 * each has a deadline.
 */
public final class Upload implements ReadListener {
    /** A client that is still writing may not read its 413, so this much of a body past the limit is dropped first. */
    private static final int MAX_DROPPED_BYTES = 16 << 20;

    private final BodyBytes bytes;
    private final Bounds bounds;
    private final AtomicBoolean over = new AtomicBoolean();
    private Runnable onArrival = () -> {};
    private Consumer<InvalidRequestException> onFailure = failure -> {};
    private long counted;
    private long dropped;

    /** @param freeBytes what is left for the uploads of one application */
    record Bounds(Duration time, AtomicLong freeBytes) {
        static final String ATTRIBUTE = Bounds.class.getName();

        static synchronized Bounds of(ServletContext application) {
            if (application.getAttribute(ATTRIBUTE) instanceof Bounds known) {
                return known;
            }
            Bounds made = new Bounds(
                    Duration.ofMinutes(2), new AtomicLong(Runtime.getRuntime().maxMemory() / 4));
            application.setAttribute(ATTRIBUTE, made);
            return made;
        }
    }

    Upload(BodyBytes bytes, Bounds bounds) {
        this.bytes = bytes;
        this.bounds = bounds;
    }

    /** How long the body may take. Its request's async timeout must see to that. */
    public Duration deadline() {
        return bounds.time();
    }

    public InvalidRequestException tooSlow() {
        return API.invalidRequest(
                408, "The request's body took more than " + WaitText.inWords(bounds.time()) + " to arrive.");
    }

    /** Begins to listen, in a request that is async. At most one of the two is called, inside a callback of the container. */
    public void begin(Runnable onArrival, Consumer<InvalidRequestException> onFailure) {
        this.onArrival = onArrival;
        this.onFailure = onFailure;
        try {
            bytes.source().setReadListener(this);
        } catch (IOException | RuntimeException e) {
            onError(e);
        }
    }

    /** For a request that has ended in some other way. */
    public void abandon() {
        end();
    }

    /** True the first time. */
    private boolean end() {
        boolean first = over.compareAndSet(false, true);
        count(0);
        return first;
    }

    private void fail(InvalidRequestException failure) {
        if (end()) {
            onFailure.accept(failure);
        }
    }

    @Override
    public void onDataAvailable() throws IOException {
        ServletInputStream source = bytes.source();
        while (!over.get() && !bytes.ended() && source.isReady()) {
            if (bytes.wantMore()) {
                bytes.readMore();
                if (!count(bytes.capacity())) {
                    fail(API.invalidRequest(503, "Too many request bodies are arriving at once. Try again shortly."));
                }
                continue;
            }
            int count = source.read(new byte[8192]);
            dropped += count;
            if (count < 0 || dropped > MAX_DROPPED_BYTES) {
                fail(bytes.tooLarge());
            }
        }
    }

    /** Sets what this takes of the shared memory, and says whether there is room for it. */
    private synchronized boolean count(long capacity) {
        long now = over.get() ? 0 : capacity;
        long more = now - counted;
        counted = now;
        return bounds.freeBytes().addAndGet(-more) >= 0 || more <= 0;
    }

    @Override
    public void onAllDataRead() {
        bytes.end();
        if (bytes.isTooLarge()) {
            fail(bytes.tooLarge());
        } else if (end()) {
            onArrival.run();
        }
    }

    @Override
    public void onError(Throwable thrown) {
        fail(BodyBytes.brokenOff());
    }
}
