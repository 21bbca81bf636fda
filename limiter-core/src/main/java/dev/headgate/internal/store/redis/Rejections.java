package dev.headgate.internal.store.redis;

import dev.headgate.internal.store.RemoteFailure;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Words for the ways in which Redis turns down a set-up. The components are the cures that depend on the client.
 *
 * @param useCluster how to describe a Cluster
 * @param dropCluster how to describe one server in place of a Cluster
 * @param useSentinel how to describe Sentinels
 * @param dropSentinel what to do when the servers that were given as Sentinels are none
 */
public record Rejections(String useCluster, String dropCluster, String useSentinel, String dropSentinel) {
    public static final String WRONG_PASSWORD = "Redis turned down the user name or password (WRONGPASS)";
    public static final String NO_PASSWORD = "Redis wants a password, and none was given (NOAUTH)";

    private static final Pattern UNKNOWN_COMMAND = Pattern.compile("ERR unknown command\\W*(\\w*)");

    /** What somebody must mend, or null if the failure is of another kind. The reply is empty if there was none. */
    public @Nullable String of(String reply, Causes causes) {
        if (reply.startsWith("WRONGPASS") || reply.startsWith("ERR invalid password")) {
            return WRONG_PASSWORD;
        }
        if (reply.startsWith("NOAUTH")) {
            return NO_PASSWORD;
        }
        if (reply.startsWith("ERR AUTH")) {
            return "Redis was given a password, but has none set";
        }
        if (reply.startsWith("NOPERM")) {
            return "the ACL of the Redis user is too narrow: " + reply + "; " + RemoteFailure.ACL_CURE;
        }
        if (reply.startsWith("ERR SELECT is not allowed in cluster")) {
            return isCluster();
        }
        if (reply.contains("cluster support disabled")) {
            return "this Redis is not a Cluster; " + dropCluster;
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
        return causes.isOverCertificate()
                ? "TLS with Redis failed over a certificate: " + causes.root().getMessage()
                : null;
    }

    /** For a client of one server that is redirected. */
    public String isCluster() {
        return "this Redis is a Cluster; " + useCluster;
    }

    private String unknownCommand(String command) {
        String cause = "Redis does not know the command " + command + "; ";
        return switch (command) {
            case "SENTINEL" -> cause + dropSentinel;
            case "CLUSTER" -> cause + dropCluster;
            case "EVAL", "EVALSHA", "SELECT" ->
                cause + RemoteFailure.RENAME_CURE + ", or if this is a Sentinel, " + useSentinel;
            default -> cause + RemoteFailure.RENAME_CURE;
        };
    }
}
