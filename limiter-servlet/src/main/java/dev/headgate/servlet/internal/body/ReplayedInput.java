package dev.headgate.servlet.internal.body;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the application the bytes that have been kept, and then the rest of the request's stream.
 *
 * <p>While that stream has more, the container calls a listener. Once it has ended, this does, on the container's threads.
 */
final class ReplayedInput extends ServletInputStream {
    private static final Logger LOG = LoggerFactory.getLogger(ReplayedInput.class);

    private final BodyBytes bytes;
    private final HttpServletRequest request;
    private final Executor afterDispatch;
    private final AtomicReference<@Nullable Runnable> atEnd = new AtomicReference<>();
    private volatile int position;
    private volatile boolean spent;
    private boolean listening;

    ReplayedInput(BodyBytes bytes, HttpServletRequest request, Executor afterDispatch) {
        this.bytes = bytes;
        this.request = request;
        this.afterDispatch = afterDispatch;
    }

    /** Whether its reader has been told of the end, or has closed it. */
    boolean isSpent() {
        return spent;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        int count = 0;
        while (count == 0) {
            count = read(one, 0, 1);
        }
        return count < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, target.length);
        if (length == 0) {
            return 0;
        }
        if (left() == 0 && bytes.wantMore()) {
            bytes.readMore();
        } else if (left() == 0 && !bytes.ended()) {
            return bytes.source().read(target, offset, length);
        }
        int from = position;
        int count = Math.min(length, left());
        bytes.from(from).get(target, offset, count);
        position = from + count;
        noteEnd();
        if (count == 0 && bytes.ended()) {
            spent = true;
            return -1;
        }
        return count;
    }

    private int left() {
        return bytes.size() - position;
    }

    @Override
    public int available() throws IOException {
        return left() > 0 || bytes.ended() ? left() : bytes.source().available();
    }

    @Override
    public void close() {
        spent = true;
    }

    @Override
    public boolean isFinished() {
        return left() == 0 && (bytes.ended() || source().isFinished());
    }

    /** Ready for the read that tells of the end, and no longer: loops are written to stop on either. */
    @Override
    public boolean isReady() {
        return left() > 0 || (bytes.ended() ? !spent : source().isReady());
    }

    private ServletInputStream source() {
        try {
            return bytes.source();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void setReadListener(ReadListener listener) {
        Objects.requireNonNull(listener, "listener");
        if (listening || !request.isAsyncStarted()) {
            throw new IllegalStateException(listening ? "the stream has a listener" : "the request is not async");
        }
        listening = true;
        if (bytes.ended()) {
            AsyncContext async = request.getAsyncContext();
            afterDispatch.execute(() -> start(async, listener, () -> deliver(async, listener)));
        } else {
            source().setReadListener(new Relay(listener));
        }
    }

    private interface Callback {
        void call() throws IOException;
    }

    private void deliver(AsyncContext async, ReadListener listener) throws IOException {
        if (left() > 0) {
            listener.onDataAvailable();
        }
        if (left() == 0) {
            listener.onAllDataRead();
            return;
        }
        // The listener will read on when it has room, perhaps on another thread.
        atEnd.set(() -> start(async, listener, listener::onAllDataRead));
        noteEnd();
    }

    private void noteEnd() {
        Runnable last = left() == 0 ? atEnd.getAndSet(null) : null;
        if (last != null) {
            last.run();
        }
    }

    private static void start(AsyncContext async, ReadListener listener, Callback callback) {
        try {
            async.start(() -> {
                try {
                    callback.call();
                } catch (IOException | RuntimeException e) {
                    listener.onError(e);
                }
            });
        } catch (IllegalStateException e) {
            LOG.debug("A request ended before its body was read", e);
        }
    }

    /** The container's stream may have nothing left but its end, while kept bytes are still unread. */
    private final class Relay implements ReadListener {
        private final ReadListener listener;

        Relay(ReadListener listener) {
            this.listener = listener;
        }

        @Override
        public void onDataAvailable() throws IOException {
            listener.onDataAvailable();
        }

        @Override
        public void onAllDataRead() throws IOException {
            bytes.end();
            deliver(request.getAsyncContext(), listener);
        }

        @Override
        public void onError(Throwable thrown) {
            listener.onError(thrown);
        }
    }
}
