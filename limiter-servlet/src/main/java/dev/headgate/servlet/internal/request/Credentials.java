package dev.headgate.servlet.internal.request;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Gives the value of an {@code Authorization} header one spelling, since each variant would be a fresh counter. */
final class Credentials {
    private static final String BASIC = "Basic";

    private Credentials() {}

    /** HTTP lets the scheme's letter case and the space after it vary. The usual spelling is left as it is. */
    static String canonical(String value) {
        // Spring Security skips the character after the scheme, whatever it is.
        if (value.length() > BASIC.length() && value.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            String pair = canonicalPair(value.substring(BASIC.length() + 1));
            if (pair != null) {
                return BASIC + " " + pair;
            }
        }
        int space = value.indexOf(' ');
        if (space < 1) {
            return value;
        }
        return value.substring(0, 1).toUpperCase(Locale.ROOT)
                + value.substring(1, space + 1).toLowerCase(Locale.ROOT)
                + value.substring(space).strip();
    }

    /**
     * Reads base64 as the most forgiving decoders do: in either alphabet, up to any padding, past other characters, and
     * without the spare bits. Null unless it holds {@code user:password}: some APIs put a plain key after "Basic", and
     * two of those may differ in the spare bits alone.
     */
    private static @Nullable String canonicalPair(String encoded) {
        StringBuilder digits = new StringBuilder(encoded.length());
        for (int i = 0; i < encoded.length() && encoded.charAt(i) != '='; i++) {
            char c = encoded.charAt(i);
            if (c == '-' || c == '+') {
                digits.append('+');
            } else if (c == '_' || c == '/') {
                digits.append('/');
            } else if (c < 128 && Character.isLetterOrDigit(c)) {
                digits.append(c);
            }
        }
        if (digits.length() % 4 == 1) {
            digits.setLength(digits.length() - 1);
        }
        byte[] pair = Base64.getDecoder().decode(digits.toString());
        return new String(pair, StandardCharsets.ISO_8859_1).contains(":")
                ? Base64.getEncoder().encodeToString(pair)
                : null;
    }
}
