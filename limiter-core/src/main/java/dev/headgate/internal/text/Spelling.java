package dev.headgate.internal.text;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Text that people type: tidies it for parsing, finds what they meant, and makes it safe to show in a message. */
public final class Spelling {
    private static final int MAX_QUOTED = 100;
    private static final int MAX_LISTED = 12;
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]{1,100}");
    private static final Pattern WORD = Pattern.compile("\\D{0,20}\\d?");
    private static final Pattern INVISIBLE = Pattern.compile("\\p{Cf}");
    private static final Pattern SPACES = Pattern.compile("[\\s\\p{Z}]+");
    private static final Pattern SEPARATORS = Pattern.compile("[-_ ]");

    private Spelling() {}

    /** The end of a message: the nearest valid spelling, else the valid ones if they are few, else nothing. */
    public static String suggest(String typed, Collection<String> valid) {
        Optional<String> nearest = nearest(typed, valid);
        if (nearest.isPresent()) {
            return "; did you mean " + quote(nearest.get()) + "?";
        }
        if (valid.isEmpty() || valid.size() > MAX_LISTED) {
            return "";
        }
        return valid.stream()
                .sorted()
                .map(Spelling::quote)
                .collect(Collectors.joining(", ", valid.size() == 1 ? "; expected " : "; expected one of ", ""));
    }

    /** The valid word that is a slip of the fingers away, or that starts as the typed one does. */
    public static Optional<String> nearest(String typed, Collection<String> valid) {
        if (typed.length() > 2 * MAX_QUOTED) {
            return Optional.empty();
        }
        String folded = fold(typed);
        return valid.stream()
                .filter(word -> isNear(folded, fold(word)))
                .min(Comparator.comparingInt((String word) -> distance(folded, fold(word)))
                        .thenComparing(Comparator.naturalOrder()));
    }

    private static boolean isNear(String typed, String word) {
        int shorter = Math.min(typed.length(), word.length());
        return distance(typed, word) <= Math.max(1, Math.max(typed.length(), word.length()) / 3)
                || (shorter >= 3 && (typed.startsWith(word) || word.startsWith(typed)));
    }

    /** The number of insertions, deletions, replacements and swaps of neighbours between two words. */
    public static int distance(String a, String b) {
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replaced = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replaced, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }

    /** The constant that a word names, in any letter case and with any or no separators. */
    public static <E extends Enum<E>> E constant(Class<E> type, String what, String typed) {
        String folded = fold(tidy(typed));
        for (E constant : type.getEnumConstants()) {
            if (fold(constant.name()).equals(folded)) {
                return constant;
            }
        }
        throw new IllegalArgumentException("unknown " + what + " " + quote(typed)
                + suggest(
                        typed,
                        Arrays.stream(type.getEnumConstants()).map(Spelling::of).toList()));
    }

    /** The name of a policy, limit or plan, if it is fit for a header. */
    public static String checkName(String what, String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(quote(name) + " cannot be the name of a " + what
                    + ", which goes into headers; use 1 to 100 ASCII letters, digits, \"_\", \".\" and \"-\"");
        }
        return name;
    }

    /** A constant as the rules file spells it: {@code token-bucket}. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A word without its letter case and separators. */
    public static String fold(String word) {
        return SEPARATORS.matcher(word).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /**
     * Undoes what word processors, web pages and input methods do to text: any run of spaces becomes one plain space,
     * invisible characters go, and full-width forms become ASCII.
     */
    public static String tidy(String text) {
        char[] chars = SPACES.matcher(INVISIBLE.matcher(text).replaceAll(""))
                .replaceAll(" ")
                .strip()
                .toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (chars[i] >= 0xFF01 && chars[i] <= 0xFF5E) {
                chars[i] = (char) (chars[i] - 0xFF01 + '!');
            }
        }
        return new String(chars);
    }

    /** A user's text in quotes, cut short if it is long, on one line. A URL, which may hold a secret, is cut too. */
    public static String quote(String userText) {
        int url = userText.indexOf("://");
        int length = url < 0 ? MAX_QUOTED : Math.min(MAX_QUOTED, url + "://".length());
        boolean cut = userText.length() > length;
        String shown = cut ? userText.substring(0, length) : userText;
        return '"' + visible(shown.replace("\\", "\\\\").replace("\"", "\\\"")) + (cut ? "...\"" : "\"");
    }

    /** Whether text is plainly a word or a slip for a valid one, and so no API key that strayed into a word's place. */
    public static boolean isHarmless(String typed, Collection<String> valid) {
        return WORD.matcher(typed).matches()
                || valid.stream()
                        .anyMatch(word -> typed.length() <= word.length() + 3 && isNear(fold(typed), fold(word)));
    }

    /** Text with each character that cannot be seen, or that ends a line, written as an escape. */
    public static String visible(String text) {
        StringBuilder out = new StringBuilder();
        text.codePoints().forEach(c -> {
            int type = Character.getType(c);
            boolean hidden = type == Character.CONTROL
                    || type == Character.FORMAT
                    || type == Character.SURROGATE
                    || (c != ' ' && Character.isSpaceChar(c));
            out.append(hidden ? String.format(Locale.ROOT, "\\u%04x", c) : Character.toString(c));
        });
        return out.toString();
    }

    /** Text without the spaces and invisible characters at its ends. */
    public static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isUnseen(text.charAt(start))) {
            start++;
        }
        while (start < end && isUnseen(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isUnseen(char c) {
        return c <= ' ' || Character.isSpaceChar(c) || Character.getType(c) == Character.FORMAT;
    }
}
