package dev.headgate;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text of a key that joins several sources, such as {@code attribute:org + principal}. A plan resolver and an {@link
 * Alert} are given that text, and {@link Limiter} takes it wherever it takes a key.
 *
 * <pre>{@code
 * builder.planResolver("billing", key -> planOf(JoinedKey.parts(key).get(0)));
 * limiter.forgetPlan(JoinedKey.of("acme", "ann"));
 * }</pre>
 */
public final class JoinedKey {
    private static final Pattern LENGTH = Pattern.compile("(0|[1-9][0-9]{0,8}):");

    private JoinedKey() {}

    /**
     * The key of a caller with these values, in the order of the sources. No two lists of values have the same key.
     *
     * @throws IllegalArgumentException if there are fewer than two
     */
    public static String of(String... parts) {
        if (parts.length < 2) {
            throw new IllegalArgumentException("a joined key has at least two parts");
        }
        StringBuilder key = new StringBuilder();
        for (String part : parts) {
            key.append(part.length()).append(':').append(part);
        }
        return key.toString();
    }

    /** The values in a joined key, in the order of the sources. Any other text, as code may pass, is its own only part. */
    public static List<String> parts(String key) {
        List<String> parts = new ArrayList<>();
        Matcher length = LENGTH.matcher(key);
        for (int at = 0; at < key.length(); ) {
            if (!length.region(at, key.length()).lookingAt()
                    || Integer.parseInt(length.group(1)) > key.length() - length.end()) {
                return List.of(key);
            }
            at = length.end() + Integer.parseInt(length.group(1));
            parts.add(key.substring(length.end(), at));
        }
        return parts.size() < 2 ? List.of(key) : List.copyOf(parts);
    }
}
