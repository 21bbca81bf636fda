package dev.headgate.internal.gate;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads how long an upstream's answer asks its client to stay away. Within, times are seconds, and NaN is nonsense. */
final class PauseHeaders {
    private static final int MAX_LENGTH = 2_048;

    /** No wait is 31 years long, so a reset from here up is a moment, in seconds or else in milliseconds. */
    private static final double EPOCH_SECONDS = 1e9;

    private static final double EPOCH_MILLIS = 1e12;

    private static final String DECIMAL = "(\\d++(?:\\.\\d++)?)";
    private static final Pattern NUMBER = Pattern.compile(DECIMAL);
    private static final Pattern SPAN = Pattern.compile(
            "(?=\\d)(?:" + DECIMAL + "h)?(?:" + DECIMAL + "m(?!s))?(?:" + DECIMAL + "s)?(?:" + DECIMAL + "ms)?");
    private static final double[] SPAN_UNITS = {3_600, 60, 1, 0.001};
    private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"");
    private static final Pattern RESET_NAME = Pattern.compile("rate-?limit.*reset");

    /** HTTP's date, its two obsolete forms, and RFC 3339. */
    private static final List<DateTimeFormatter> DATES = List.of(
            DateTimeFormatter.RFC_1123_DATE_TIME,
            DateTimeFormatter.ofPattern("EEEE, dd-MMM-yy HH:mm:ss 'GMT'", Locale.US)
                    .withZone(ZoneOffset.UTC),
            DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss yyyy", Locale.US).withZone(ZoneOffset.UTC),
            DateTimeFormatter.ISO_OFFSET_DATE_TIME);

    private final Map<String, List<String>> headers = new HashMap<>();
    private final Instant ownTime;

    private PauseHeaders(Map<String, List<String>> given, Instant ownTime) {
        // HttpURLConnection lists the status line under a null name.
        given.forEach((name, values) -> headers.put(String.valueOf(name).toLowerCase(Locale.ROOT), values));
        this.ownTime = ownTime;
    }

    /** The pause, not yet capped, or zero. */
    static Duration read(int status, Map<String, List<String>> headers, Instant now) {
        double seconds = new PauseHeaders(headers, now).seconds(status);
        return seconds > 0 ? Duration.of(Math.round(seconds * 1e6), ChronoUnit.MICROS) : Duration.ZERO;
    }

    static boolean canAskForAPause(int status) {
        return status == FailedAttempt.TOO_MANY_REQUESTS || status == 403 || status >= 500;
    }

    private double seconds(int status) {
        if (!canAskForAPause(status)) {
            // One second is what any wait rounds up to: heeding it would hold a fast, even pace to a call a second.
            double spent = spentQuota();
            return spent > 1 ? spent : 0;
        }
        double seconds = number(first("retry-after-ms")) / 1_000;
        seconds = Double.isNaN(seconds) ? number(first("retry-after")) : seconds;
        seconds = Double.isNaN(seconds) ? date(first("retry-after")) - now() : seconds;
        seconds = Double.isNaN(seconds) ? spentQuota() : seconds;
        return Double.isNaN(seconds) ? latestReset(status) : seconds;
    }

    /**
     * The IETF field: {@code "name";r=0;t=5} for each quota. Later drafts have {@code "name";a=0;w=5}, and earlier ones
     * {@code remaining=0, reset=5}.
     */
    private double spentQuota() {
        return longest(values("ratelimit")
                .map(line -> QUOTED.matcher(line).replaceAll(""))
                .flatMap(line -> Stream.concat(
                        Stream.of(line.split(","))
                                .flatMap(item ->
                                        Stream.of(ifSpent(item, ";", "r=", "t="), ifSpent(item, ";", "a=", "w="))),
                        Stream.of(ifSpent(line, ",", "remaining=", "reset=")))));
    }

    private static double ifSpent(String text, String separator, String remaining, String reset) {
        List<String> parts = Stream.of(text.split(separator)).map(String::strip).toList();
        return parts.contains(remaining + "0")
                ? longest(parts.stream()
                        .filter(part -> part.startsWith(reset))
                        .map(part -> number(part.substring(reset.length()))))
                : Double.NaN;
    }

    /** Pairs such as {@code x-ratelimit-remaining-tokens} and {@code x-ratelimit-reset-tokens}, where none remains. */
    private double latestReset(int status) {
        return longest(headers.keySet().stream()
                .filter(name ->
                        name.length() <= MAX_LENGTH && RESET_NAME.matcher(name).find())
                .filter(name -> {
                    String remaining = first(name.replace("reset", "remaining"));
                    return remaining.isEmpty() ? status == FailedAttempt.TOO_MANY_REQUESTS : number(remaining) == 0;
                })
                .map(name -> untilReset(first(name))));
    }

    private double untilReset(String text) {
        double number = number(text);
        if (!Double.isNaN(number)) {
            return number < EPOCH_SECONDS ? number : (number < EPOCH_MILLIS ? number : number / 1_000) - now();
        }
        Matcher span = SPAN.matcher(text);
        if (!span.matches()) {
            return date(text) - now();
        }
        double seconds = 0;
        for (int i = 0; i < SPAN_UNITS.length; i++) {
            String part = span.group(i + 1);
            seconds += part == null ? 0 : Double.parseDouble(part) * SPAN_UNITS[i];
        }
        return seconds;
    }

    /** By the upstream's clock if it shows one, since that is the clock which its dates go by. */
    private double now() {
        double theirs = date(first("date"));
        return Double.isNaN(theirs) ? ownTime.toEpochMilli() / 1e3 : theirs;
    }

    private Stream<String> values(String name) {
        return headers.getOrDefault(name, List.of()).stream()
                .filter(value -> value.length() <= MAX_LENGTH)
                .map(String::strip);
    }

    private String first(String name) {
        return values(name).findFirst().orElse("");
    }

    private static double longest(Stream<Double> times) {
        return times.filter(time -> !time.isNaN()).max(Double::compare).orElse(Double.NaN);
    }

    private static double number(String text) {
        return NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
    }

    private static double date(String text) {
        return text.isEmpty() ? Double.NaN : longest(DATES.stream().map(format -> date(text, format)));
    }

    private static double date(String text, DateTimeFormatter format) {
        try {
            Instant moment = format.parse(text, Instant::from);
            return moment.getEpochSecond() + moment.getNano() / 1e9;
        } catch (DateTimeParseException e) {
            return Double.NaN;
        }
    }
}
