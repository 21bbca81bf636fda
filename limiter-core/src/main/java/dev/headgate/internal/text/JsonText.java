package dev.headgate.internal.text;

import java.util.HexFormat;

/** Puts text into the few JSON bodies that Headgate writes, all of which have a fixed shape. */
public final class JsonText {
    private JsonText() {}

    /** A JSON string in ASCII, which reads the same whatever charset has been declared. */
    public static String string(String text) {
        StringBuilder json = new StringBuilder(text.length() + 2).append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                json.append('\\').append(c);
            } else if (c < ' ' || c > '~') {
                json.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                json.append(c);
            }
        }
        return json.append('"').toString();
    }
}
