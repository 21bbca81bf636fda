package dev.headgate.servlet.internal.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives the value of an {@code Authorization} header one spelling, since each variant would be a fresh counter. */
final class Credentials {
    private static final String BASIC = "Basic";

    /** Now and then one of these decodes to a short name, a colon and no control byte. */
    private static final Pattern UUID = Pattern.compile("\\s*\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Credentials() {}

    /** HTTP lets the scheme's letter case and the space after it vary. The usual spelling is left as it is. */
    static String canonical(String value) {

        if (isBasic(value)) {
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

    /** Spring Security skips the character after the scheme, whatever it is. */
    private static boolean isBasic(String value) {
        return value.length() > BASIC.length() && value.regionMatches(true, 0, BASIC, 0, BASIC.length());
    }

    /** The name before the colon, in UTF-8 if it is that and else in ISO 8859-1. Null if the header has none. */
    static @Nullable String basicUser(String value) {
        String pair = isBasic(value) ? new String(decode(value.substring(BASIC.length() + 1)), ISO_8859_1) : "";
        int colon = pair.indexOf(':');
        if (colon < 0) {
            return null;
        }
        String name = pair.substring(0, colon);
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ISO_8859_1.encode(name))
                    .toString();
        } catch (CharacterCodingException e) {
            return name;
        }
    }

    /**
     * Null unless it holds {@code user:password}: some APIs put a plain key after "Basic", and two of those may differ in
     * the spare bits alone.
     */
    private static @Nullable String canonicalPair(String encoded) {
        byte[] pair = decode(encoded);
        return isUserAndPassword(pair) && !UUID.matcher(encoded).matches()
                ? Base64.getEncoder().encodeToString(pair)
                : null;
    }

    /**
     * Reads base64 as the most forgiving decoders do: in either alphabet, up to any padding, past other characters, and
     * without the spare bits.
     */
    private static byte[] decode(String encoded) {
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
        return Base64.getDecoder().decode(digits.toString());
    }

    /** A colon alone proves little: one in ten plain keys decodes to bytes that have one. */
    private static boolean isUserAndPassword(byte[] pair) {
        int colon = -1;
        for (int i = 0; i < pair.length; i++) {
            if (pair[i] >= 0 && Character.isISOControl(pair[i])) {
                return false;
            }
            if (colon < 0 && pair[i] == ':') {
                colon = i;
            }
        }
        return colon >= 0 && isPrintable(ByteBuffer.wrap(pair, 0, colon));
    }

    /** In UTF-8, since nearly any bytes are text in ISO 8859-1. */
    private static boolean isPrintable(ByteBuffer name) {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(name).chars().noneMatch(Character::isISOControl);
        } catch (CharacterCodingException e) {
            return false;
        }
    }
}
