package dev.headgate.internal.annotation;

import dev.headgate.Caller;
import dev.headgate.internal.model.Source;
import java.util.Collection;

/** A request that only the thread which serves it may read, since its container reuses it and its user is thread-local. */
public interface ThreadBoundCaller extends Caller {
    /**
     * A copy that any thread may read at any time.
     *
     * @param wanted sources that are known to be needed, for those that cannot be listed, such as roles
     */
    Caller copy(Collection<Source> wanted);
}
