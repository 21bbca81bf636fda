package dev.headgate.internal.model;

import dev.headgate.internal.text.Numbers;
import dev.headgate.internal.text.Spelling;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lengths of time as people type them: {@code min}, {@code 5 minutes}, {@code 1h30m}, {@code PT1M}. */
public final class TimeSpans {
    private static final int MAX_LENGTH = 100;
    private static final Pattern PART = Pattern.compile("(" + Numbers.DIGITS + ")?[ -]?(\\p{L}+)\\.?(?:,? (?:and )?)?");
    private static final Pattern ISO = Pattern.compile(
            "P(?=.*\\d)(?:(\\d+)Y)?(?:(\\d+)M)?(?:(\\d+)W)?(?:(\\d+)D)?"
                    + "(?:T(?=\\d)(?:(\\d+)H)?(?:(\\d+)M)?(?:(\\d+(?:\\.\\d+)?)S)?)?",
            Pattern.CASE_INSENSITIVE);
    private static final List<String> SUGGESTED =
            List.of("ms", "sec", "second", "min", "minute", "hour", "day", "week", "month", "year");

    /** From the longest down, which is also the order of the groups of {@link #ISO}. */
    private enum Unit {
        YEAR("y yr yrs year years yearly annually annum"),
        MONTH("mo mos mon mth mths month months monthly"),
        WEEK("w wk wks week weeks weekly"),
        DAY("d day days daily"),
        HOUR("h hr hrs hour hours hourly"),
        MINUTE("m min mins minute minutes"),
        SECOND("s sec secs second seconds"),
        MILLISECOND("ms msec msecs milli millis millisecond milliseconds"),
        MICROSECOND("us \u00b5s \u03bcs micros microsecond microseconds");

        private final String spellings;

        Unit(String spellings) {
            this.spellings = " " + spellings + " ";
        }

        boolean isSpelled(String word) {
            return spellings.contains(" " + word.toLowerCase(Locale.ROOT) + " ");
        }
    }

    private final Map<Unit, BigDecimal> parts = new EnumMap<>(Unit.class);
    private final String what;
    private final String context;

    private TimeSpans(String what, String typed, String context) {
        this.what = what;
        this.context = context;
        String text = Spelling.tidy(typed);
        if (text.isEmpty() || text.length() > MAX_LENGTH) {
            throw unreadable(text);
        }
        Matcher iso = ISO.matcher(text);
        if (iso.matches()) {
            for (int group = 1; group <= iso.groupCount(); group++) {
                if (iso.group(group) != null) {
                    parts.put(Unit.values()[group - 1], new BigDecimal(iso.group(group)));
                }
            }
        } else {
            readParts(text);
        }
    }

    /** A limit's window. */
    public static Window window(String typed) {
        return window(typed, "");
    }

    /** A limit's window, where messages put the context, such as {@code in "10/minuet"}, after the faulty part. */
    static Window window(String typed, String context) {
        TimeSpans span = new TimeSpans("window", typed, context);
        BigDecimal months = span.times(Unit.YEAR, 12).add(span.times(Unit.MONTH, 1));
        BigDecimal days = span.times(Unit.WEEK, 7).add(span.times(Unit.DAY, 1));
        BigDecimal micros = span.times(Unit.HOUR, Window.HOUR)
                .add(span.times(Unit.MINUTE, Window.MINUTE))
                .add(span.times(Unit.SECOND, Window.SECOND))
                .add(span.times(Unit.MILLISECOND, Window.MILLISECOND))
                .add(span.times(Unit.MICROSECOND, 1));
        if (months.signum() > 0) {
            if (days.signum() > 0 || micros.signum() > 0) {
                throw new IllegalArgumentException("a window cannot mix months with shorter units" + context);
            }
            return Window.ofMonths(months);
        }
        return micros.signum() == 0
                ? Window.ofDays(days)
                : Window.ofMicros(micros.add(days.multiply(BigDecimal.valueOf(Window.DAY))));
    }

    /** A timeout or other plain length of time, from 1 ms to 366 days. */
    public static Duration duration(String typed) {
        TimeSpans span = new TimeSpans("duration", typed, "");
        try {
            return Duration.of(window(typed).micros(), ChronoUnit.MICROS);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "the " + span.what + " " + Spelling.quote(typed) + " must be from 1 ms to 366 days", e);
        }
    }

    /** The length, if it is within the bounds. */
    public static Duration checkRange(String what, Duration length, Duration min, Duration max) {
        if (length.compareTo(min) < 0 || length.compareTo(max) > 0) {
            throw new IllegalArgumentException(what + " must be from " + words(min) + " to " + words(max));
        }
        return length;
    }

    /** The length, if it is from 1 ms to a day: the range of waits, pauses and timeouts. */
    public static Duration checkWait(String what, Duration length) {
        return checkRange(what, length, Duration.ofMillis(1), Duration.ofDays(1));
    }

    private static String words(Duration length) {
        String words = length.toDays() > 1
                ? length.toDays() + " days"
                : Window.of(length).toString();
        return Character.isDigit(words.charAt(0)) ? words : "1 " + words;
    }

    /** Whether a word names a unit of time. */
    static boolean isUnit(String word) {
        for (Unit unit : Unit.values()) {
            if (unit.isSpelled(word)) {
                return true;
            }
        }
        return false;
    }

    private void readParts(String text) {
        Matcher part = PART.matcher(text);
        for (int at = 0; at < text.length(); at = part.end()) {
            if (!part.region(at, text.length()).lookingAt()) {
                String rest = text.substring(at);
                if (rest.matches(Numbers.DIGITS)) {
                    throw new IllegalArgumentException("the " + what + " " + Spelling.quote(text) + context
                            + " has no unit; write " + rest + "ms, " + rest + "s, " + rest + "min or " + rest + "h");
                }
                throw unreadable(text);
            }
            boolean counted = part.group(1) != null;
            if (text.startsWith("-") || (!counted && (at > 0 || part.end() < text.length()))) {
                throw unreadable(text);
            }
            Unit unit = unit(part.group(2), counted ? part.group(1) : "");
            if (parts.put(unit, counted ? Numbers.parse(part.group(1)) : BigDecimal.ONE) != null) {
                throw new IllegalArgumentException(
                        "the " + what + " " + Spelling.quote(text) + context + " gives the same unit twice");
            }
        }
    }

    private Unit unit(String word, String count) {
        if (word.equals("M")) {
            throw new IllegalArgumentException("\"" + count + "M\"" + context + " is ambiguous; write \"" + count
                    + "min\" for minutes or \"" + count + "month\" for months");
        }
        for (Unit unit : Unit.values()) {
            if (unit.isSpelled(word)) {
                return unit;
            }
        }
        throw new IllegalArgumentException(
                "unknown " + what + " " + Spelling.quote(word) + context + Spelling.suggest(word, SUGGESTED));
    }

    private BigDecimal times(Unit unit, long factor) {
        return parts.getOrDefault(unit, BigDecimal.ZERO).multiply(BigDecimal.valueOf(factor));
    }

    private IllegalArgumentException unreadable(String text) {
        return new IllegalArgumentException("cannot read the " + what + " " + Spelling.quote(text) + context
                + "; write a number and a unit, such as 500ms, 30s, 5min or 1h");
    }
}
