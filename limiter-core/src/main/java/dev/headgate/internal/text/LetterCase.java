package dev.headgate.internal.text;

/** Text without its letter case, in any locale. */
public final class LetterCase {
    private LetterCase() {}

    /** The same for two texts exactly if {@link String#equalsIgnoreCase} holds between them. */
    public static String fold(String text) {
        StringBuilder folded = null;
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            int lower = Character.toLowerCase(Character.toUpperCase(point));
            if (folded == null && lower != point) {
                folded = new StringBuilder(text.length()).append(text, 0, i);
            }
            if (folded != null) {
                folded.appendCodePoint(lower);
            }
            i += Character.charCount(point);
        }
        return folded == null ? text : folded.toString();
    }
}
