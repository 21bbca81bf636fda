package dev.headgate.internal.store;

import dev.headgate.internal.concurrent.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Why a {@link Remote} gave no answer. The message is fit for a log: it holds no key and no password. */
public final class RemoteFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What to do about a command or key that the ACL forbids. */
    public static final String ACL_CURE = "allow it with ACL SETUSER, as in Headgate's docs/redis.md";

    /** What to do about a command that Redis does not know. */
    public static final String RENAME_CURE = "take its rename-command out of Redis's configuration";

    /** What a failure says about the request and about Redis. Only {@link #UNKNOWN} may have been applied. */
    public enum Kind {
        /** Redis is unreachable, out of memory or read-only, or the request reached it too late. */
        UNAVAILABLE,

        /** The request was sent, and no reply came. */
        UNKNOWN,

        /** Redis turned down the credentials, the certificate or a command: somebody must mend the set-up. */
        REJECTED,

        /** One of the request's keys holds a value that is not ours. Other requests are not affected. */
        FOREIGN,

        /** Too many requests are waiting on this node. */
        BACKLOG
    }

    private final Kind kind;
    private final boolean writeRefused;

    public RemoteFailure(Kind kind, String message) {
        this(kind, message, false);
    }

    public RemoteFailure(Kind kind, String message, boolean writeRefused) {
        super(message, null, false, false);
        this.kind = kind;
        this.writeRefused = writeRefused;
    }

    /** The failure behind a future's exception. Anything unforeseen may have been applied. */
    public static RemoteFailure of(Throwable thrown) {
        Throwable cause = Futures.unwrap(thrown);
        return cause instanceof RemoteFailure failure
                ? failure
                : new RemoteFailure(Kind.UNKNOWN, cause.getClass().getName());
    }

    /** Continues after a future from a {@link Remote}. */
    public static <T> void onEnd(CompletableFuture<T> reply, Consumer<T> onAnswer, Consumer<RemoteFailure> onFailure) {
        Futures.onEnd(reply, (answer, thrown) -> {
            if (thrown == null) {
                onAnswer.accept(answer);
            } else {
                onFailure.accept(of(thrown));
            }
        });
    }

    public Kind kind() {
        return kind;
    }

    /** Whether Redis ran the script and turned down its write, and so may go on answering calls that only read. */
    public boolean writeRefused() {
        return writeRefused;
    }
}
