package dev.headgate.internal.gate;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Notices when a request's body ends sooner than it did on an earlier attempt, as a stream that has been read once does.
 *
 * <p>Only lengths are compared. A stream of which earlier attempts took less than half ends later, and is not noticed.
 */
public final class UploadLengths {
    private final AtomicLong mostBytes = new AtomicLong();

    UploadLengths() {}

    Tally next(Runnable whenShort) {
        return new Tally(whenShort);
    }

    /** What one attempt has sent. */
    public final class Tally {
        private final Runnable whenShort;
        private final AtomicLong bytes = new AtomicLong();

        private Tally(Runnable whenShort) {
            this.whenShort = whenShort;
        }

        public void add(long more) {
            mostBytes.accumulateAndGet(bytes.addAndGet(more), Math::max);
        }

        public void ended() {
            if (bytes.get() < mostBytes.get()) {
                whenShort.run();
            }
        }
    }
}
