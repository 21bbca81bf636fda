package dev.headgate.internal.model;

import java.math.BigInteger;
import java.text.Normalizer;
import java.util.Locale;

/** Gives one spelling to values that an application takes for the same. Each takes time in proportion to the text. */
public enum Normalisation {
    /** Trimmed, in NFKC and in lower case. */
    LOWER,
    /** A whole number in decimal, with no plus sign or leading zero. Other text stays as it is. */
    NUMBER;

    /** The JDK takes quadratic time over a run of combining marks, or of some letters, so long text goes in pieces. */
    private static final int PIECE = 1_024;

    /** So does the change of base. This is 256 bits. */
    private static final int MAX_HEX_DIGITS = 64;

    String apply(String text) {
        return this == LOWER ? lower(text) : number(text);
    }

    private static String lower(String typed) {
        String text = trim(typed);
        StringBuilder lower = new StringBuilder(text.length());
        for (int start = 0; start < text.length(); ) {
            int end = Math.min(text.length(), start + PIECE);
            if (end < text.length() && Character.isLowSurrogate(text.charAt(end))) {
                end++;
            }
            lower.append(Normalizer.normalize(text.substring(start, end), Normalizer.Form.NFKC)
                    .toLowerCase(Locale.ROOT));
            start = end;
        }
        return trim(lower.toString());
    }

    /** Takes off all that {@code trim()} and {@code strip()} do, and the spaces that do not break. */
    private static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isSpace(char c) {
        return c <= ' ' || Character.isSpaceChar(c);
    }

    /** Java reads the digits of any script. Spring also reads hexadecimal after 0x or #, and skips every space. */
    private static String number(String typed) {
        StringBuilder text = new StringBuilder(typed.length());
        typed.chars().filter(c -> !isSpace((char) c)).forEach(c -> text.append((char) c));
        boolean negative = has(text, 0, "-");
        int start = negative || has(text, 0, "+") ? 1 : 0;
        int prefix = has(text, start, "#") ? 1 : has(text, start, "0") && has(text, start + 1, "xX") ? 2 : 0;
        int radix = prefix == 0 ? 10 : 16;
        if (start + prefix == text.length()) {
            return typed;
        }
        StringBuilder digits = new StringBuilder();
        for (int i = start + prefix; i < text.length(); i++) {
            int digit = Character.digit(text.charAt(i), radix);
            if (digit < 0 || (radix == 16 && digits.length() == MAX_HEX_DIGITS)) {
                return typed;
            }
            if (digit > 0 || !digits.isEmpty()) {
                digits.append(Character.forDigit(digit, radix));
            }
        }
        if (digits.isEmpty()) {
            return "0";
        }
        return (negative ? "-" : "") + (radix == 10 ? digits : new BigInteger(digits.toString(), radix));
    }

    private static boolean has(CharSequence text, int index, String anyOf) {
        return index < text.length() && anyOf.indexOf(text.charAt(index)) >= 0;
    }
}
