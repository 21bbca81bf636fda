package dev.headgate.internal.text;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers as people type them, and refuses those that mean different things in different countries. */
public final class Numbers {
    /** The digits of a number with whatever stands between them. {@link #parse} decides whether they make sense. */
    public static final String DIGITS = "\\.?\\d(?:[\\d.,_'\u2019]| (?=\\d))*+(?:e[-+]?\\d{1,2}(?!\\d))?+";

    /** A word that multiplies the digits before it. */
    public static final String MULTIPLIER = "(?:k|m|bn|thousand|million|billion)";

    private static final int MAX_LENGTH = 64;
    private static final Pattern NUMBER =
            Pattern.compile("\\+?(" + DIGITS + ") ?(" + MULTIPLIER + ")?", Pattern.CASE_INSENSITIVE);
    private static final Pattern PLAIN = Pattern.compile("(\\d+(_\\d+)*(\\.\\d+)?|\\.\\d+)([eE][-+]?\\d+)?");
    private static final Pattern GROUPED = Pattern.compile(
            "[1-9]\\d{0,2}([, '\u2019])\\d{3}(\\1\\d{3})*(\\.\\d+)?|[1-9]\\d?(,\\d\\d)+,\\d{3}(\\.\\d+)?");
    private static final Pattern GROUPED_BY_POINTS = Pattern.compile("[1-9]\\d{0,2}(\\.\\d{3}){2,}");
    private static final Pattern POINT_OR_GROUP = Pattern.compile("[1-9]\\d{0,2}\\.\\d{3}");

    private Numbers() {}

    /** Whether the text sets out to be a number, rather than a name. */
    public static boolean looksNumeric(String text) {
        return !text.isEmpty() && "0123456789.+-".indexOf(text.charAt(0)) >= 0;
    }

    /** A number that is zero or more: {@code 10000}, {@code 10_000}, {@code 10,000}, {@code 10k}, {@code 0.5}. */
    public static BigDecimal parse(String typed) {
        String text = Spelling.tidy(typed);
        Matcher number = NUMBER.matcher(text);
        if (text.length() > MAX_LENGTH || !number.matches()) {
            throw new IllegalArgumentException(
                    Spelling.quote(typed) + (text.startsWith("-") ? " cannot be negative" : " is not a number"));
        }
        String multiplier = number.group(2) == null ? "" : number.group(2).toLowerCase(Locale.ROOT);
        return digits(number.group(1))
                .scaleByPowerOfTen(
                        switch (multiplier) {
                            case "k", "thousand" -> 3;
                            case "m", "million" -> 6;
                            case "bn", "billion" -> 9;
                            default -> 0;
                        });
    }

    /** A whole number that fits an {@code int}. */
    public static int parseInt(String typed) {
        BigDecimal number = parse(typed).stripTrailingZeros();
        if (number.scale() > 0) {
            throw new IllegalArgumentException(Spelling.quote(typed) + " is not a whole number");
        }
        if (number.compareTo(BigDecimal.valueOf(Integer.MAX_VALUE)) > 0) {
            throw new IllegalArgumentException(Spelling.quote(typed) + " is too large");
        }
        return number.intValueExact();
    }

    /** A whole percentage. It needs its sign, since a bare number could be a share or a count. */
    public static int parsePercent(String typed) {
        String text = Spelling.tidy(typed);
        String number = text.replaceFirst("(?i) ?(%|percent)$", "");
        if (!number.equals(text)) {
            return parseInt(number);
        }
        BigDecimal bare = parse(text);
        BigDecimal percent = bare.compareTo(BigDecimal.ONE) <= 0 ? bare.movePointRight(2) : bare;
        throw new IllegalArgumentException(Spelling.quote(text) + " is ambiguous; write a percentage, such as \""
                + (percent.compareTo(BigDecimal.valueOf(100)) <= 0 ? percent.intValue() : 80) + "%\"");
    }

    private static BigDecimal digits(String text) {
        if (POINT_OR_GROUP.matcher(text).matches()) {
            String decimal = new BigDecimal(text).stripTrailingZeros().toPlainString();
            throw new IllegalArgumentException(Spelling.quote(text)
                    + " is ambiguous, since a point can also group thousands; write " + text.replace(".", "") + " or "
                    + (decimal.equals(text) ? text + "0" : decimal));
        }
        if (GROUPED_BY_POINTS.matcher(text).matches()) {
            return new BigDecimal(text.replace(".", ""));
        }
        if (PLAIN.matcher(text).matches() || GROUPED.matcher(text).matches()) {
            return new BigDecimal(text.replaceAll("[_, '\u2019]", ""));
        }
        if (text.matches("[\\d.]+,\\d+")) {
            throw new IllegalArgumentException(Spelling.quote(text)
                    + " is ambiguous, since a comma only groups thousands here; did you mean \""
                    + text.replace(".", "").replace(',', '.') + "\"?");
        }
        throw new IllegalArgumentException(Spelling.quote(text) + " is not a number");
    }
}
