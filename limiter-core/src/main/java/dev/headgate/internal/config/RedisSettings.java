package dev.headgate.internal.config;

import dev.headgate.internal.text.Spelling;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where shared counters live. With neither a URL nor a configuration file they live in this JVM.
 *
 * <p>No message from here quotes the URL: when it is malformed, nobody can tell which part of it is the password.
 *
 * @param url {@code redis[s]://[[user]:password@]host[:port][/database]}; a blank one becomes null
 * @param config Redisson's own file, in place of the URL
 * @param nodes how many JVMs share the limits
 * @param masksCallers whether addresses and users' names are written to Redis as digests too
 */
public record RedisSettings(
        @Nullable String url, @Nullable Path config, String prefix, Duration timeout, int nodes, boolean masksCallers) {
    private static final Pattern PREFIX = Pattern.compile("[A-Za-z0-9_.:-]{1,64}");
    private static final Pattern SCHEME = Pattern.compile("rediss?://", Pattern.CASE_INSENSITIVE);
    private static final Pattern AFTER_SCHEME = Pattern.compile(
            "(?:[^/?#@]*@)?(?:[A-Za-z0-9_.-]+|\\[[0-9A-Fa-f:.]+])(?::(?<port>\\d{1,5}))?(?:/\\d{0,9})?");

    public static final RedisSettings DEFAULT =
            new RedisSettings(null, null, "headgate", Duration.ofMillis(100), 1, false);

    public RedisSettings {
        url = url == null || url.isBlank() ? null : checkUrl(url.strip());
        if (url != null && config != null) {
            throw new IllegalArgumentException("Redis is given twice, by url and by config; keep one");
        }
        if (!PREFIX.matcher(prefix).matches()) {
            throw new IllegalArgumentException(Spelling.quote(prefix)
                    + " cannot be a prefix; use 1 to 64 ASCII letters, digits, \"_\", \".\", \":\" and \"-\"");
        }
        if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofMinutes(1)) > 0) {
            throw new IllegalArgumentException("the timeout must be from 1 ms to 1 minute");
        }
        if (nodes < 1 || nodes > 1_000) {
            throw new IllegalArgumentException("the number of nodes must be from 1 to 1000, not " + nodes);
        }
    }

    private static String checkUrl(String url) {
        Matcher scheme = SCHEME.matcher(url);
        if (!scheme.lookingAt()) {
            throw new IllegalArgumentException("a Redis URL starts with redis:// or rediss://");
        }
        String rest = url.substring(scheme.end());
        Matcher parts = AFTER_SCHEME.matcher(rest);
        if (!parts.matches() || !isUri(url)) {
            throw new IllegalArgumentException("a Redis URL is redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]; in a"
                    + " password, percent-encode characters such as @ / ? # % and spaces (@ is %40)");
        }
        int port = parts.group("port") == null ? 1 : Integer.parseInt(parts.group("port"));
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("the port in a Redis URL must be from 1 to 65535");
        }
        return scheme.group().toLowerCase(Locale.ROOT) + rest;
    }

    private static boolean isUri(String url) {
        try {
            return new URI(url).getRawAuthority() != null;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    public RedisSettings withUrl(@Nullable String url) {
        return new RedisSettings(url, config, prefix, timeout, nodes, masksCallers);
    }

    public RedisSettings withConfig(@Nullable Path config) {
        return new RedisSettings(url, config, prefix, timeout, nodes, masksCallers);
    }

    public RedisSettings withPrefix(String prefix) {
        return new RedisSettings(url, config, prefix, timeout, nodes, masksCallers);
    }

    public RedisSettings withTimeout(Duration timeout) {
        return new RedisSettings(url, config, prefix, timeout, nodes, masksCallers);
    }

    public RedisSettings withNodes(int nodes) {
        return new RedisSettings(url, config, prefix, timeout, nodes, masksCallers);
    }

    public RedisSettings withMaskedCallers(boolean masksCallers) {
        return new RedisSettings(url, config, prefix, timeout, nodes, masksCallers);
    }

    @Override
    public String toString() {
        return "RedisSettings[url=" + (url == null ? null : url.replaceFirst("//.*@", "//***@")) + ", config=" + config
                + ", prefix=" + prefix + ", timeout=" + timeout + ", nodes=" + nodes + "]";
    }
}
