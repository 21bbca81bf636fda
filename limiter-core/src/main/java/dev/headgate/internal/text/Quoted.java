package dev.headgate.internal.text;

/** Shows a route or an address that a user typed in a one-line message. */
public final class Quoted {
    private static final int MAX_LENGTH = 100;

    private Quoted() {}

    public static String of(String typed) {
        String shown = typed.length() > MAX_LENGTH ? typed.substring(0, MAX_LENGTH) + "..." : typed;
        return '"' + shown.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?") + '"';
    }
}
