package dev.headgate.internal.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headgate.Alert;
import dev.headgate.Limit;
import dev.headgate.Usage;
import dev.headgate.internal.model.Units;
import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * An alert as one line for people to read in a chat, of well under 2,000 bytes.
 *
 * <p>Only Slack has escapes, and chat clients make links of bare names such as {@code example.com}. So a caller's text
 * keeps only the characters that mean nothing to any of them.
 */
final class AlertText {
    private static final int MAX_SHOWN = 150;
    private static final Pattern DIGEST = Pattern.compile("#[0-9a-f]{12,64}");
    private static final HexFormat PERCENT = HexFormat.of().withPrefix("%").withUpperCase();

    private AlertText() {}

    static String of(Alert alert) {
        Usage usage = alert.usage();
        String who = (alert.key().isEmpty() ? "all traffic" : '"' + inert(alert.maskedKey()) + '"')
                + usage.plan().map(plan -> " (plan " + inert(plan) + ")").orElse("");
        String news = switch (alert.kind()) {
            case WARNING -> " is near the limit ";
            case EXHAUSTED -> " was refused by the limit ";
            case SHADOW_REFUSAL -> " would have been refused by the shadow limit ";
        };
        return "Headgate: " + who + news + usage.name() + ": " + standing(usage);
    }

    private static String standing(Usage usage) {
        Limit limit = usage.limit();
        String share = quantity(limit, usage.used()) + " of " + quantity(limit, usage.quota());
        if (limit.isConcurrent()) {
            return share + " concurrent calls in use.";
        }
        String unit = limit.isMoney() ? limit.unit().toUpperCase(Locale.ROOT) : limit.unit();
        return share + " " + unit + " used, resets at "
                + usage.resetsAt().plusNanos(999_999_999).truncatedTo(ChronoUnit.SECONDS) + ".";
    }

    private static String quantity(Limit limit, long stored) {
        BigDecimal quantity = Units.toQuantity(limit.unit(), stored);
        int decimals = limit.isMoney() ? Math.max(2, quantity.scale()) : 0;
        return String.format(Locale.ROOT, "%,." + decimals + "f", quantity);
    }

    private static String inert(String text) {
        if (DIGEST.matcher(text).matches()) {
            return text;
        }
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
            if (shown.length() >= MAX_SHOWN) {
                return shown + "\u2026";
            }
            shown.append(inert(text.codePointAt(i)));
        }
        return shown.toString();
    }

    private static String inert(int c) {
        String text = Character.toString(c);
        return switch (c) {
            case '.', ':' -> "[" + text + "]";
            case '@' -> "[at]";
            case ' ', '-', '_', '/', '+' -> text;
            default -> Character.isLetterOrDigit(c) ? text : PERCENT.formatHex(text.getBytes(UTF_8));
        };
    }
}
