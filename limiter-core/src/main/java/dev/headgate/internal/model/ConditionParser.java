package dev.headgate.internal.model;

import dev.headgate.internal.text.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a {@link Condition}. What other tools write for "and" or for a pattern would pass as a value, and is refused. */
public final class ConditionParser {
    private static final int MAX_LENGTH = 4_000;
    private static final int MAX_SOURCE_LENGTH = 300;
    private static final Pattern NOT = Pattern.compile("(?i)not |! ?");
    private static final Pattern SEVERAL = Pattern.compile("(?i)[,|+&]| (and|or) ");
    private static final Pattern OTHER_OPERATOR = Pattern.compile("(?i)[<>]|~( |$)| (in|is|like|matches|contains) ");
    private static final Pattern SECOND_CONDITION = Pattern.compile("(?i)&&| !?==? |(, ?| and | or )(not )?"
            + "(principal$|basic-user$|(header|query|path|cookie|form|json|claim|role|attribute|arg):\\S)");

    private ConditionParser() {}

    public static Condition parse(String typed) {
        if (typed.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("a condition cannot be longer than " + MAX_LENGTH + " characters");
        }
        String text = Spelling.tidy(typed);
        int equals = text.indexOf('=');
        boolean unequal = equals > 0 && text.charAt(equals - 1) == '!';
        String subject = (equals < 0 ? text : text.substring(0, unequal ? equals - 1 : equals)).strip();
        Matcher not = NOT.matcher(subject);
        boolean negated = not.lookingAt();
        Source source = source(negated ? subject.substring(not.end()) : subject);
        List<Wildcard> values = equals < 0 ? List.of() : values(afterOperator(typed, unequal));
        return new Condition(typed.strip(), source, negated != unequal, values);
    }

    private static Source source(String text) {
        if (text.isEmpty() || text.length() > MAX_SOURCE_LENGTH) {
            throw new IllegalArgumentException(
                    "a condition starts with a source, as in \"not principal\" or \"header:User-Agent = *bot*\"");
        }
        if (SEVERAL.matcher(text).find()) {
            throw several();
        }
        if (OTHER_OPERATOR.matcher(text).find()) {
            throw otherOperator();
        }
        return Source.parse(text);
    }

    /** From the text as it was typed, since a value may be meant to have what tidying takes out. */
    private static String afterOperator(String typed, boolean unequal) {
        String rest = typed.split("[=\uff1d]", 2)[1];
        if (rest.startsWith("~") || (!unequal && rest.startsWith(">"))) {
            throw otherOperator();
        }
        return rest.startsWith("=") ? rest.substring(1) : rest;
    }

    private static List<Wildcard> values(String text) {
        List<Wildcard> values = new ArrayList<>();
        int start = 0;
        for (int i = 0; i <= text.length(); i++) {
            if (i == text.length() || text.charAt(i) == '|' || text.charAt(i) == '\uff5c') {
                values.add(value(text.substring(start, i)));
                start = i + 1;
            } else if (text.charAt(i) == '\\' && i + 1 < text.length()) {
                i++;
            }
        }
        return values;
    }

    private static Wildcard value(String typed) {
        String text = Spelling.trim(typed);
        char quote = text.length() < 2 ? ' ' : text.charAt(0);
        if ((quote == '"' || quote == '\'') && text.charAt(text.length() - 1) == quote) {
            text = text.substring(1, text.length() - 1);
        } else if (SECOND_CONDITION.matcher(text).find()) {
            throw several();
        } else if (text.startsWith(".*") || text.startsWith("^") || text.startsWith("~")) {
            throw otherOperator();
        } else if (text.startsWith("[") && text.contains(",")) {
            throw new IllegalArgumentException("write \"|\" between values, with no brackets, as in \"a | b\"");
        } else if ("\u201c\u2018\u201e\"'".indexOf(quote) >= 0) {
            throw new IllegalArgumentException(
                    "a value needs no quotes; take them out, or put \" on both sides of each");
        }
        if (text.isBlank()) {
            throw new IllegalArgumentException("a value is missing; write one \"|\" between values, or"
                    + " \"not SOURCE\" for a source that is missing or empty");
        }
        List<String> pieces = new ArrayList<>();
        StringBuilder piece = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '*') {
                pieces.add(piece.toString());
                piece.setLength(0);
            } else if (c == '\\' && i + 1 < text.length() && !Character.isLetterOrDigit(text.charAt(i + 1))) {
                piece.append(text.charAt(++i));
            } else {
                piece.append(c);
            }
        }
        pieces.add(piece.toString());
        return new Wildcard(pieces);
    }

    private static IllegalArgumentException several() {
        return new IllegalArgumentException("a condition has one source; put several conditions in a list, as in"
                + " [principal, method = POST], and \"|\" between values, as in \"method = PUT | POST\"");
    }

    private static IllegalArgumentException otherOperator() {
        return new IllegalArgumentException("a condition compares with = or !=, and a value is not a regular"
                + " expression; write * for any text, as in \"header:User-Agent = *bot* | *crawler*\"");
    }
}
