package dev.headgate.internal.store.redis;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLException;

/** A client's exception and those behind it. Their messages can quote commands, so few are passed on. */
public final class Causes {
    private static final int MAX_CAUSES = 16;

    private final List<Throwable> all = new ArrayList<>();

    public Causes(Throwable thrown) {
        for (Throwable cause = thrown; cause != null && all.size() < MAX_CAUSES; cause = cause.getCause()) {
            all.add(cause);
        }
    }

    /** From the outside in. */
    public List<Throwable> all() {
        return all;
    }

    public Throwable root() {
        return all.get(all.size() - 1);
    }

    public boolean has(Class<?>... types) {
        return all.stream().anyMatch(cause -> List.of(types).stream().anyMatch(type -> type.isInstance(cause)));
    }

    public boolean says(String start) {
        return all.stream().anyMatch(cause -> String.valueOf(cause.getMessage()).startsWith(start));
    }

    public boolean isOverCertificate() {
        return has(GeneralSecurityException.class)
                || (root() instanceof SSLException
                        && String.valueOf(root().getMessage()).matches(".*(certificate|unknown_ca).*"));
    }

    /** Redis's reply if there was one, and else as much of the cause as is fit for a log. */
    public String detail(String reply) {
        Throwable root = root();
        // The network's own exceptions name the address and the cause, and nothing else.
        String detail = root instanceof IOException && root.getMessage() != null
                ? root.getMessage()
                : root.getClass().getSimpleName();
        return reply.isEmpty() ? detail : reply;
    }
}
