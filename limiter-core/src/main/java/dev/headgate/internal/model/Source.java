package dev.headgate.internal.model;

import dev.headgate.internal.text.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * One place from which a key or a cost is read.
 *
 * @param name the header (in lower case), parameter, variable, attribute, argument or resolver; else empty
 */
public record Source(Kind kind, String name) {
    /** The built-in sources that take no name. */
    public static final List<String> BARE = List.of("ip", "principal", "global");

    /** The built-in sources that take a name after a colon. */
    static final List<String> NAMED = List.of("header", "query", "path", "attribute", "arg");

    private static final Pattern RESOLVER_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_.-]{0,99}");
    private static final Pattern HEADER_NAME = Pattern.compile("[A-Za-z0-9!#$%&'*.^_`~-]{1,100}");
    private static final Pattern OTHER_NAME = Pattern.compile("[^\\p{Z}\\p{C},{}\"]{1,200}");

    public enum Kind {
        IP,
        PRINCIPAL,
        HEADER,
        QUERY,
        PATH,
        ATTRIBUTE,
        ARG,
        GLOBAL,
        RESOLVER
    }

    public static Source parse(String text) {
        int colon = text.indexOf(':');
        String word = (colon < 0 ? text : text.substring(0, colon)).strip();
        String lower = word.toLowerCase(Locale.ROOT);
        String name = colon < 0 ? "" : text.substring(colon + 1).strip();
        if (NAMED.contains(lower)) {
            return named(kind(lower), name);
        }
        if (colon >= 0) {
            throw new IllegalArgumentException(
                    BARE.contains(lower)
                            ? Spelling.quote(lower) + " takes no name after it"
                            : "unknown source " + Spelling.quote(word) + " in " + Spelling.quote(text)
                                    + Spelling.suggest(word, NAMED));
        }
        if (BARE.contains(lower)) {
            return new Source(kind(lower), "");
        }
        if (!RESOLVER_NAME.matcher(word).matches()) {
            throw new IllegalArgumentException("cannot read the source " + Spelling.quote(word)
                    + "; write sources such as ip or header:NAME, with \"|\" or \"+\" between them");
        }
        return new Source(Kind.RESOLVER, word);
    }

    private static Kind kind(String word) {
        return Kind.valueOf(word.toUpperCase(Locale.ROOT));
    }

    private static Source named(Kind kind, String name) {
        String word = Spelling.of(kind);
        if (name.isEmpty()) {
            throw new IllegalArgumentException("\"" + word + "\" needs a name; write " + word + ":NAME");
        }
        if (!(kind == Kind.HEADER ? HEADER_NAME : OTHER_NAME).matcher(name).matches()) {
            throw new IllegalArgumentException(Spelling.quote(name) + " cannot be the name in " + word
                    + ":NAME; write the bare name, and \"|\" or \"+\" between sources");
        }
        return new Source(kind, kind == Kind.HEADER ? name.toLowerCase(Locale.ROOT) : name);
    }

    @Override
    public String toString() {
        if (kind == Kind.RESOLVER) {
            return name;
        }
        return name.isEmpty() ? Spelling.of(kind) : Spelling.of(kind) + ":" + name;
    }
}
