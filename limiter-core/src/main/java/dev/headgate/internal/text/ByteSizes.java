package dev.headgate.internal.text;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes sizes such as {@code 256KiB} and {@code 1.5 MB}. */
public final class ByteSizes {
    private static final Pattern SIZE =
            Pattern.compile("(.*?) ?(?:(?<prefix>[kmg])i?b?|b|bytes?)?", Pattern.CASE_INSENSITIVE);

    private ByteSizes() {}

    /** As in Spring and nginx, a kilobyte has 1,024 bytes however it is spelt. A bare number is in bytes. */
    public static long parse(String typed) {
        Matcher size = SIZE.matcher(Spelling.tidy(typed));
        if (!size.matches() || !size.group(1).matches("[-+\\d.,_'\u2019 ]+")) {
            throw new IllegalArgumentException(
                    Spelling.quote(typed) + " is not a size; write one such as 256KiB or 1MiB");
        }
        String prefix = size.group("prefix");
        int power = prefix == null ? 0 : "kmg".indexOf(prefix.toLowerCase(Locale.ROOT)) + 1;
        BigDecimal bytes = Numbers.parse(size.group(1)).multiply(BigDecimal.valueOf(1L << (10 * power)));
        if (power == 0 && bytes.stripTrailingZeros().scale() > 0) {
            throw new IllegalArgumentException(
                    Spelling.quote(typed) + " is not a whole number of bytes; add a unit such as MiB");
        }
        return bytes.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
    }

    public static String format(long bytes) {
        return bytes % (1 << 20) == 0
                ? (bytes >> 20) + " MiB"
                : bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " bytes";
    }
}
