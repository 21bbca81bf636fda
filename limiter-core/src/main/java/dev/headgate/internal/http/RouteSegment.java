package dev.headgate.internal.http;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What stands between two slashes of a route: plain text, text around one {@code *} or variable, or {@code **}. */
record RouteSegment(Kind kind, String prefix, @Nullable String variable, String suffix) {
    enum Kind {
        LITERAL,
        WILDCARD,
        ANY_DEPTH
    }

    private static final Pattern SYNTAX =
            Pattern.compile("([^*{}]*+)(?:(\\*|\\{([A-Za-z_][A-Za-z0-9_.-]*+)})([^*{}]*+))?");

    static RouteSegment parse(String text) {
        if (text.equals("**")) {
            return new RouteSegment(Kind.ANY_DEPTH, "", null, "");
        }
        if (text.contains("**")) {
            throw new IllegalArgumentException("\"**\" must stand alone between slashes, as in \"/files/**/*.pdf\"");
        }
        if (text.startsWith(":") || text.startsWith("<")) {
            throw new IllegalArgumentException("write a variable in braces, as in \"/users/{id}\"");
        }
        if (text.contains(".*") && text.replace(".*", "").isEmpty()) {
            throw new IllegalArgumentException("a route is not a regular expression; write \"**\" for any path");
        }
        Matcher parts = SYNTAX.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "a segment takes one \"*\" or one variable with a plain name, as in \"*.pdf\" or \"{id}\"");
        }
        if (text.contains("?") || text.contains("#")) {
            throw new IllegalArgumentException("only the path is matched; leave out the \"?\" or \"#\" and the rest");
        }
        if (text.equals(".") || text.equals("..")) {
            throw new IllegalArgumentException("paths are normalised before matching; leave out \".\" and \"..\"");
        }
        return parts.group(2) == null
                ? new RouteSegment(Kind.LITERAL, decode(text), null, "")
                : new RouteSegment(Kind.WILDCARD, decode(parts.group(1)), parts.group(3), decode(parts.group(4)));
    }

    private static String decode(String text) {
        String decoded;
        try {
            decoded = URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("\"%\" must start an escape; write %25 for the sign itself", e);
        }
        if (decoded.contains("/") || decoded.contains("\\") || decoded.contains(";")) {
            throw new IllegalArgumentException(
                    "paths are normalised before matching; separate segments with \"/\" and leave out \";\"");
        }
        return decoded;
    }

    String outline() {
        return switch (kind) {
            case LITERAL -> prefix;
            case WILDCARD -> "*";
            case ANY_DEPTH -> "**";
        };
    }

    /** Whether one segment of a path fits. If so, and this holds a variable, its value goes into {@code values}. */
    boolean match(String segment, boolean ignoreCase, Map<String, String> values) {
        if (kind == Kind.LITERAL) {
            return ignoreCase ? prefix.equalsIgnoreCase(segment) : prefix.equals(segment);
        }
        int end = segment.length() - suffix.length();
        if (end < prefix.length()
                || !segment.regionMatches(ignoreCase, 0, prefix, 0, prefix.length())
                || !segment.regionMatches(ignoreCase, end, suffix, 0, suffix.length())) {
            return false;
        }
        if (variable != null) {
            values.put(variable, segment.substring(prefix.length(), end));
        }
        return true;
    }
}
