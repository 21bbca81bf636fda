package dev.headgate.internal.store.redisson;

import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.RemoteFailure.Kind;
import dev.headgate.internal.store.redis.ScriptRunner;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisAuthRequiredException;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisNoScriptException;
import org.redisson.client.RedisNodeNotFoundException;
import org.redisson.client.RedisOutOfMemoryException;
import org.redisson.client.RedisReadonlyException;
import org.redisson.client.RedisRedirectException;
import org.redisson.client.RedisRetryException;
import org.redisson.client.RedisTimeoutException;
import org.redisson.client.RedisTryAgainException;
import org.redisson.client.RedisWrongPasswordException;
import org.redisson.client.WriteRedisConnectionException;

/**
 * Says what Redisson's exceptions mean for a request. What is not known to have left Redis untouched may have been
 * applied. Redisson's messages quote commands and their arguments, so only Redis's own words are passed on.
 */
final class Failures {
    private static final int MAX_CAUSES = 16;

    /** An error reply, up to where Redis or Redisson begins to quote. */
    private static final Pattern REPLY = Pattern.compile("^([A-Z]{3,} .*?)(?:, with args|\\.+ channel:)");

    private Failures() {}

    static RuntimeException translate(Throwable thrown) {
        List<Throwable> causes = causes(thrown);
        String reply = "";
        for (Throwable cause : causes) {
            Matcher matcher = REPLY.matcher(String.valueOf(cause.getMessage()));
            reply = matcher.find() ? matcher.group(1) : reply;
        }
        String rejection = rejection(causes, reply);
        if (rejection != null) {
            return new RemoteFailure(Kind.REJECTED, rejection);
        }
        if (has(causes, RedisTryAgainException.class)) {
            return new ScriptRunner.TryAgain();
        }
        if (has(causes, RedisRetryException.class, RedisOutOfMemoryException.class, RedisReadonlyException.class)
                || has(causes, RedisNoScriptException.class, RedisRedirectException.class)) {
            return new RemoteFailure(Kind.UNAVAILABLE, "Redis cannot serve now: " + orName(reply, thrown));
        }
        if (has(causes, RedisConnectionException.class, WriteRedisConnectionException.class)
                || has(causes, RedisNodeNotFoundException.class, ConnectException.class, UnknownHostException.class)) {
            return new RemoteFailure(Kind.UNAVAILABLE, "Redis cannot be reached: " + orName(reply, thrown));
        }
        return new RemoteFailure(
                Kind.UNKNOWN,
                has(causes, RedisTimeoutException.class, ClosedChannelException.class)
                        ? "Redis did not answer"
                        : "the call to Redis failed: " + orName(reply, thrown));
    }

    private static @Nullable String rejection(List<Throwable> causes, String reply) {
        if (has(causes, RedisWrongPasswordException.class) || reply.startsWith("ERR invalid password")) {
            return "Redis turned down the user name or password (WRONGPASS)";
        }
        if (has(causes, RedisAuthRequiredException.class)) {
            return "Redis wants a password, and none was given (NOAUTH)";
        }
        if (reply.startsWith("ERR AUTH")) {
            return "Redis was given a password, but has none set";
        }
        if (reply.startsWith("NOPERM")) {
            return "the ACL of the Redis user is too narrow: " + reply;
        }
        if (reply.startsWith("CROSSSLOT") || reply.startsWith("ERR SELECT is not allowed in cluster")) {
            return "this Redis is a Cluster; give a Redisson file with clusterServersConfig in place of a URL";
        }
        if (reply.startsWith("ERR DB index") || reply.startsWith("ERR unknown command") || reply.startsWith("DENIED")) {
            return "Redis turned down the set-up: " + reply;
        }
        Throwable thrown = causes.get(0);
        return isOverCertificate(thrown)
                ? "TLS with Redis failed over a certificate: " + rootOf(thrown).getMessage()
                : null;
    }

    static boolean isOverCertificate(Throwable thrown) {
        Throwable root = rootOf(thrown);
        return has(causes(thrown), GeneralSecurityException.class)
                || (root instanceof SSLException
                        && String.valueOf(root.getMessage()).matches(".*(certificate|unknown_ca).*"));
    }

    private static String orName(String reply, Throwable thrown) {
        Throwable root = rootOf(thrown);
        // The network's own exceptions name the address and the cause, and nothing else.
        String detail = root instanceof IOException && root.getMessage() != null
                ? root.getMessage()
                : root.getClass().getSimpleName();
        return reply.isEmpty() ? detail : reply;
    }

    private static boolean has(List<Throwable> causes, Class<?>... types) {
        return causes.stream().anyMatch(cause -> List.of(types).stream().anyMatch(type -> type.isInstance(cause)));
    }

    static Throwable rootOf(Throwable thrown) {
        List<Throwable> causes = causes(thrown);
        return causes.get(causes.size() - 1);
    }

    private static List<Throwable> causes(Throwable thrown) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = thrown; cause != null && causes.size() < MAX_CAUSES; cause = cause.getCause()) {
            causes.add(cause);
        }
        return causes;
    }
}
