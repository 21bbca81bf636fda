package dev.headgate.internal.store.lettuce;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.RemoteFailure.Kind;
import dev.headgate.internal.store.redis.Causes;
import dev.headgate.internal.store.redis.Rejections;
import dev.headgate.internal.store.redis.ScriptRunner;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.regex.Pattern;

/** Says what Lettuce's exceptions mean for a request. What is not known to have left Redis untouched may have been applied. */
final class LettuceFailures {
    private static final Rejections REJECTIONS = new Rejections(
            "set spring.data.redis.cluster.nodes, or give a RedisClusterClient",
            "remove spring.data.redis.cluster, or give a RedisClient",
            "set spring.data.redis.sentinel, or give a URI with Sentinels",
            "list Sentinels as the Sentinel nodes, or give the server as a host and port");

    /** The errors with which Redis turns a script away for the time being. */
    private static final Pattern NOT_NOW =
            Pattern.compile("(LOADING|BUSY|CLUSTERDOWN|MASTERDOWN|READONLY|OOM|NOREPLICAS|MISCONF|NOSCRIPT) ");

    private LettuceFailures() {}

    /** Redis's error, up to where it begins to quote the command, or nothing if Redis gave none. */
    static String replyOf(Throwable thrown) {
        return new Causes(thrown)
                .all().stream()
                        .filter(RedisCommandExecutionException.class::isInstance)
                        .map(error -> String.valueOf(error.getMessage()).replaceFirst("(?s), with args.*", ""))
                        .reduce("", (outer, inner) -> inner);
    }

    /** Nothing has been sent over a connection that was never made. */
    static RemoteFailure ofConnecting(Throwable thrown) {
        Causes causes = new Causes(thrown);
        String reply = replyOf(thrown);
        String rejection = REJECTIONS.of(reply, causes);
        return rejection != null
                ? new RemoteFailure(Kind.REJECTED, rejection)
                : new RemoteFailure(Kind.UNAVAILABLE, "Redis cannot be reached: " + causes.detail(reply));
    }

    /** A redirection is only passed in where it is not followed, which is off Cluster. */
    static RuntimeException translate(Throwable thrown) {
        Throwable cause = Futures.unwrap(thrown);
        if (cause instanceof RemoteFailure || cause instanceof ScriptRunner.TryAgain) {
            return (RuntimeException) cause;
        }
        Causes causes = new Causes(thrown);
        String reply = replyOf(thrown);
        if (reply.isEmpty()) {
            return new RemoteFailure(Kind.UNKNOWN, "Redis did not answer: " + causes.detail(reply));
        }
        String rejection = isRedirection(reply) ? REJECTIONS.isCluster() : REJECTIONS.of(reply, causes);
        if (rejection != null) {
            return new RemoteFailure(Kind.REJECTED, rejection);
        }
        if (reply.startsWith("CROSSSLOT") || reply.startsWith("ERR CROSSSLOT")) {
            return new ScriptRunner.CrossSlot();
        }
        if (reply.startsWith("TRYAGAIN")) {
            return new ScriptRunner.TryAgain();
        }
        return NOT_NOW.matcher(reply).lookingAt()
                ? new RemoteFailure(Kind.UNAVAILABLE, "Redis cannot serve now: " + reply)
                : new RemoteFailure(Kind.UNKNOWN, "the call to Redis failed: " + reply);
    }

    static boolean isRedirection(String reply) {
        return reply.startsWith("MOVED ") || reply.startsWith("ASK ");
    }
}
