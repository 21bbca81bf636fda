package dev.headgate.internal.annotation;

import dev.headgate.Limiter;
import java.net.URL;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/** The limiter of woven methods outside a request: the latest that is still installed, else a default. */
public final class InstalledLimiters {
    private static final Deque<Entry> INSTALLED = new ConcurrentLinkedDeque<>();
    private static volatile @Nullable Limiter fallback;

    private InstalledLimiters() {}

    public static Limiter.Installation install(Limiter limiter) {
        Entry entry = new Entry(limiter);
        INSTALLED.addFirst(entry);
        return entry;
    }

    public static void remove(Limiter limiter) {
        INSTALLED.removeIf(entry -> entry.limiter.equals(limiter));
        if (limiter.equals(fallback)) {
            fallback = null;
        }
    }

    public static Limiter current() {
        Entry latest = INSTALLED.peekFirst();
        if (latest != null) {
            return latest.limiter;
        }
        Limiter limiter = fallback;
        return limiter != null ? limiter : createFallback();
    }

    private static synchronized Limiter createFallback() {
        Limiter limiter = fallback;
        if (limiter == null) {
            ClassLoader context = Thread.currentThread().getContextClassLoader();
            URL rules = (context != null ? context : Limiter.class.getClassLoader()).getResource("headgate.yaml");
            limiter = (rules == null ? Limiter.builder() : Limiter.builder().config(rules)).build();
            fallback = limiter;
        }
        return limiter;
    }

    private static final class Entry implements Limiter.Installation {
        private final Limiter limiter;

        Entry(Limiter limiter) {
            this.limiter = limiter;
        }

        @Override
        public void close() {
            INSTALLED.remove(this);
        }
    }
}
