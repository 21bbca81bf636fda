package dev.headgate.internal.model;

import dev.headgate.internal.text.LetterCase;
import java.util.List;

/**
 * One value of a condition, in which {@code *} stands for any text.
 *
 * <p>Each piece is taken at the first place where it fits, which leaves the most for those after it. So matching never
 * goes back, and takes time in proportion to the text.
 *
 * @param pieces the plain text before, between and after the stars
 */
public record Wildcard(List<String> pieces) {
    public Wildcard {
        pieces = List.copyOf(pieces);
    }

    /** This value, for text whose letter case has been {@linkplain LetterCase#fold folded}. */
    Wildcard folded() {
        return new Wildcard(pieces.stream().map(LetterCase::fold).toList());
    }

    boolean matches(String text) {
        String first = pieces.get(0);
        if (pieces.size() == 1) {
            return text.equals(first);
        }
        if (!text.startsWith(first)) {
            return false;
        }
        int at = first.length();
        for (int i = 1; i < pieces.size() - 1; i++) {
            int found = text.indexOf(pieces.get(i), at);
            if (found < 0) {
                return false;
            }
            at = found + pieces.get(i).length();
        }
        String last = pieces.get(pieces.size() - 1);
        return text.length() - at >= last.length() && text.endsWith(last);
    }

    /** With its stars, and no escapes. */
    String text() {
        return String.join("*", pieces);
    }
}
