package dev.headgate.internal.gate;

import dev.headgate.Gate;
import dev.headgate.Permit;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds a request's own gate by the id in its header.
 *
 * <p>An entry lasts as long as the string that is its id, which both the caller's handle and the request's headers hold.
 * So it outlives a handle that is dropped before an asynchronous client sends, and nothing has to remove it. An entry must
 * never refer to its id.
 */
public final class RequestIds {
    private static final Map<String, Entry> ENTRIES = Collections.synchronizedMap(new WeakHashMap<>());

    private RequestIds() {}

    /** A request's gate, and its latest permit. */
    public static final class Entry {
        final Gate gate;
        volatile @Nullable Permit latest;

        public Entry(Gate gate) {
            this.gate = gate;
        }

        public Optional<Permit> permit() {
            return Optional.ofNullable(latest);
        }
    }

    /** Returns an id that cannot be guessed, since a proxy may pass on the headers of its own callers. */
    public static String add(Entry entry) {
        String id = UUID.randomUUID().toString();
        ENTRIES.put(id, entry);
        return id;
    }

    static Optional<Entry> find(String id) {
        return Optional.ofNullable(ENTRIES.get(id));
    }
}
