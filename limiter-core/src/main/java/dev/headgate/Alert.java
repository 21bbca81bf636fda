package dev.headgate;

import dev.headgate.internal.model.Identity;
import dev.headgate.internal.text.Spelling;
import java.time.Instant;

/**
 * News that a caller is near or at the end of a limit. Over all nodes, each kind is raised once for a caller and quota
 * in each window, and again after a reset or a grant, but at most once a minute.
 */
public final class Alert {
    /** What happened. Later versions may add kinds. */
    public enum Kind {
        /** The caller has reached the limit's {@code warn-at}. */
        WARNING,

        /** The caller was refused by a quota: a limit with a {@code warn-at}, or with a window of an hour or more. */
        EXHAUSTED,

        /** A limit in a shadow policy would have refused the caller. */
        SHADOW_REFUSAL
    }

    private final Kind kind;
    private final Identity who;
    private final Usage usage;
    private final Instant time;

    Alert(Kind kind, Identity who, Usage usage, Instant time) {
        this.kind = kind;
        this.who = who;
        this.usage = usage;
        this.time = time;
    }

    /** What happened. */
    public Kind kind() {
        return kind;
    }

    /** The caller's key as it was read, which may be a secret such as an API key. It is empty for {@code global}. */
    public String key() {
        return who.value();
    }

    /** The key if it is an address or a principal, else {@code #} and twelve digits of its digest. It is callers' text. */
    public String maskedKey() {
        return who.masked();
    }

    /** The limit, the plan and where the caller stood. */
    public Usage usage() {
        return usage;
    }

    /** When it happened. */
    public Instant time() {
        return time;
    }

    @Override
    public String toString() {
        return Spelling.of(kind) + " for " + Spelling.quote(maskedKey()) + " on " + usage;
    }
}
