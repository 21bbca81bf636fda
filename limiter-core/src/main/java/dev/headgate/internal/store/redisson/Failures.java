package dev.headgate.internal.store.redisson;

import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.RemoteFailure.Kind;
import dev.headgate.internal.store.redis.Causes;
import dev.headgate.internal.store.redis.Rejections;
import dev.headgate.internal.store.redis.ScriptRunner;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    /** An error reply, up to where Redis or Redisson begins to quote. */
    private static final Pattern REPLY = Pattern.compile("^([A-Z]{3,} .*?)(?:, with args|\\.+ channel:)");

    private static final Rejections REJECTIONS = new Rejections(
            "give a Redisson file with clusterServersConfig in place of a URL",
            "give a URL, or singleServerConfig, in place of clusterServersConfig",
            "give a Redisson file with sentinelServersConfig",
            "list Sentinels under sentinelAddresses, or give a URL in place of sentinelServersConfig");

    private Failures() {}

    static RuntimeException translate(Throwable thrown, boolean clustered) {
        Causes causes = new Causes(thrown);
        String reply = "";
        for (Throwable cause : causes.all()) {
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
        if (causes.says("SENTINEL SENTINELS command returns")) {
            // Sentinels that are down look the same, so this does not stop start-up.
            return new RemoteFailure(
                    Kind.UNAVAILABLE,
                    "Redis cannot be reached: fewer than two Sentinels answer; if there is only one, set"
                            + " checkSentinelsList: false");
        }
        if (causes.says("Not all slots covered")) {
            return new RemoteFailure(
                    Kind.UNAVAILABLE,
                    "Redis cannot be reached: some slots of the Cluster have no master that answers; see CLUSTER NODES");
        }
        if (causes.has(RedisTryAgainException.class)) {
            return new ScriptRunner.TryAgain();
        }
        if (causes.has(RedisRetryException.class, RedisOutOfMemoryException.class, RedisReadonlyException.class)
                || causes.has(RedisNoScriptException.class, RedisRedirectException.class)) {
            return new RemoteFailure(Kind.UNAVAILABLE, "Redis cannot serve now: " + causes.detail(reply));
        }
        if (causes.has(RedisConnectionException.class, WriteRedisConnectionException.class)
                || causes.has(RedisNodeNotFoundException.class, ConnectException.class, UnknownHostException.class)) {
            return new RemoteFailure(Kind.UNAVAILABLE, "Redis cannot be reached: " + causes.detail(reply));
        }
        return new RemoteFailure(
                Kind.UNKNOWN,
                causes.has(RedisTimeoutException.class, ClosedChannelException.class)
                        ? "Redis did not answer"
                        : "the call to Redis failed: " + causes.detail(reply));
    }

    private static @Nullable String rejection(Causes causes, String reply, boolean clustered) {
        if (causes.has(RedisWrongPasswordException.class)) {
            return Rejections.WRONG_PASSWORD;
        }
        if (causes.has(RedisAuthRequiredException.class)) {
            return Rejections.NO_PASSWORD;
        }
        // A client for one server follows MOVED back to that server.
        if (!clustered && (causes.has(RedisRedirectException.class) || causes.says("MOVED redirection loop"))) {
            return REJECTIONS.isCluster();
        }
        if (causes.says("Master node is undefined")) {
            return "the Sentinel knows no master by the masterName of sentinelServersConfig; give a name that SENTINEL"
                    + " MASTERS lists";
        }
        return REJECTIONS.of(reply, causes);
    }

    static boolean isReadOnly(Throwable thrown) {
        return new Causes(thrown).has(RedisReadonlyException.class);
    }
}
