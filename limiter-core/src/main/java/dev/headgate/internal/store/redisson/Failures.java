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
import java.util.Locale;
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

    private static final Pattern UNKNOWN_COMMAND = Pattern.compile("ERR unknown command\\W*(\\w*)");

    private Failures() {}

    static RuntimeException translate(Throwable thrown, boolean clustered) {
        List<Throwable> causes = causes(thrown);
        String reply = "";
        for (Throwable cause : causes) {
            Matcher matcher = REPLY.matcher(String.valueOf(cause.getMessage()));
            reply = matcher.find() ? matcher.group(1) : reply;
        }
        String rejection = rejection(causes, reply, clustered);
        if (rejection != null) {
            return new RemoteFailure(Kind.REJECTED, rejection);
        }
        if (reply.startsWith("CROSSSLOT") || reply.startsWith("ERR CROSSSLOT")) {
            return new ScriptRunner.CrossSlot();
        }
        if (says(causes, "SENTINEL SENTINELS command returns")) {
            // Sentinels that are down look the same, so this does not stop start-up.
            return new RemoteFailure(
                    Kind.UNAVAILABLE,
                    "Redis cannot be reached: fewer than two Sentinels answer; if there is only one, set"
                            + " checkSentinelsList: false");
        }
        if (says(causes, "Not all slots covered")) {
            return new RemoteFailure(
                    Kind.UNAVAILABLE,
                    "Redis cannot be reached: some slots of the Cluster have no master that answers; see CLUSTER NODES");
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

    private static @Nullable String rejection(List<Throwable> causes, String reply, boolean clustered) {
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
            return "the ACL of the Redis user is too narrow: " + reply + "; " + RemoteFailure.ACL_CURE;
        }
        if (reply.startsWith("ERR SELECT is not allowed in cluster") || (!clustered && isRedirect(causes))) {
            return "this Redis is a Cluster; give a Redisson file with clusterServersConfig in place of a URL";
        }
        if (reply.contains("cluster support disabled")) {
            return "this Redis is not a Cluster; give a URL, or singleServerConfig, in place of clusterServersConfig";
        }
        if (says(causes, "Master node is undefined")) {
            return "the Sentinel knows no master by the masterName of sentinelServersConfig; give a name that SENTINEL"
                    + " MASTERS lists";
        }
        Matcher unknown = UNKNOWN_COMMAND.matcher(reply);
        if (unknown.lookingAt()) {
            return unknownCommand(unknown.group(1).toUpperCase(Locale.ROOT));
        }
        if (reply.startsWith("ERR DB index")) {
            return "Redis turned down the set-up: " + reply + "; give a database that it has, such as 0";
        }
        if (reply.startsWith("DENIED") || reply.startsWith("ERR unknown subcommand")) {
            return "Redis turned down the set-up: " + reply;
        }
        Throwable thrown = causes.get(0);
        return isOverCertificate(thrown)
                ? "TLS with Redis failed over a certificate: " + rootOf(thrown).getMessage()
                : null;
    }

    private static String unknownCommand(String command) {
        String cause = "Redis does not know the command " + command + "; ";
        return switch (command) {
            case "SENTINEL" ->
                cause + "list Sentinels under sentinelAddresses, or give a URL in place of sentinelServersConfig";
            case "CLUSTER" -> cause + "give a URL, or singleServerConfig, in place of clusterServersConfig";
            case "EVAL", "EVALSHA", "SELECT" ->
                cause + RemoteFailure.RENAME_CURE + ", or if this is a Sentinel, give a Redisson file with"
                        + " sentinelServersConfig";
            default -> cause + RemoteFailure.RENAME_CURE;
        };
    }

    /** A client for one server follows MOVED back to that server. */
    private static boolean isRedirect(List<Throwable> causes) {
        return has(causes, RedisRedirectException.class) || says(causes, "MOVED redirection loop");
    }

    static boolean isReadOnly(Throwable thrown) {
        return has(causes(thrown), RedisReadonlyException.class);
    }

    private static boolean says(List<Throwable> causes, String start) {
        return causes.stream()
                .anyMatch(cause -> String.valueOf(cause.getMessage()).startsWith(start));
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
