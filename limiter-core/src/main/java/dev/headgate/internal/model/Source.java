package dev.headgate.internal.model;

import dev.headgate.internal.text.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One place from which a key, a cost, a plan or a condition is read.
 *
 * @param name the header (in lower case), parameter, variable, attribute, argument or resolver; else empty
 * @param normalisations what is done to the value, innermost first
 */
public record Source(Kind kind, String name, List<Normalisation> normalisations) {
    private static final Pattern RESOLVER_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_.-]{0,99}");
    private static final Pattern HEADER_NAME = Pattern.compile("[A-Za-z0-9!#$%&'*.^_`~-]{1,100}");
    private static final Pattern OTHER_NAME = Pattern.compile("[^\\p{Z}\\p{C},{}\"]{1,200}");
    private static final Pattern FUNCTION = Pattern.compile("([A-Za-z_-]++) ?\\((.*)");

    public enum Kind {
        IP("ip"),
        PRINCIPAL("principal"),
        GLOBAL("global"),
        METHOD("method"),
        REQUEST_PATH("path"),
        HOST("host"),
        BASIC_USER("basic-user"),
        HEADER("header:"),
        QUERY("query:"),
        PATH("path:"),
        COOKIE("cookie:"),
        FORM("form:"),
        JSON("json:"),
        CLAIM("claim:"),
        ROLE("role:"),
        ATTRIBUTE("attribute:"),
        ARG("arg:"),
        RESOLVER("");

        private final String word;

        Kind(String word) {
            this.word = word;
        }

        private static Kind of(String word) {
            return Arrays.stream(values())
                    .filter(kind -> kind.word.equalsIgnoreCase(word))
                    .findFirst()
                    .orElse(RESOLVER);
        }

        private boolean takesName() {
            return word.endsWith(":");
        }

        /** Whether no resolver can have this word for its name. */
        private boolean isReserved() {
            return this == IP || this == PRINCIPAL || this == GLOBAL;
        }
    }

    public Source {
        normalisations = List.copyOf(normalisations);
    }

    /** A word such as {@code host} is read as a resolver's name, until {@link #bind} knows that there is none. */
    public static Source parse(String text) {
        Matcher function = FUNCTION.matcher(text);
        if (function.matches()) {
            return normalised(function.group(1), function.group(2));
        }
        int colon = text.indexOf(':');
        String word = (colon < 0 ? text : text.substring(0, colon)).strip();
        if (colon >= 0) {
            return named(word, text.substring(colon + 1).strip(), text);
        }
        if (Kind.of(word).isReserved()) {
            return new Source(Kind.of(word), "", List.of());
        }
        if (!RESOLVER_NAME.matcher(word).matches()) {
            throw new IllegalArgumentException("cannot read the source " + Spelling.quote(word)
                    + "; write sources such as ip or header:NAME, with \"|\" or \"+\" between them");
        }
        if (List.of("header", "query", "attribute", "arg").contains(word.toLowerCase(Locale.ROOT))) {
            throw needsName(Kind.of(word + ":"));
        }
        return new Source(Kind.RESOLVER, word, List.of());
    }

    private static Source normalised(String word, String rest) {
        Normalisation outer = Spelling.constant(Normalisation.class, "function", word);
        String name = Spelling.of(outer);
        String inside =
                rest.endsWith(")") ? rest.substring(0, rest.length() - 1).strip() : "";
        if (inside.isEmpty()) {
            throw new IllegalArgumentException(name + "() takes one source, as in \"" + name + "(header:A) | " + name
                    + "(query:b)\"; close the bracket after it");
        }
        Source inner = parse(inside);
        if (inner.kind == Kind.IP || inner.kind == Kind.GLOBAL) {
            return inner;
        }
        List<Normalisation> all = new ArrayList<>(inner.normalisations);
        all.add(outer);
        return new Source(inner.kind, inner.name, all);
    }

    private static Source named(String word, String name, String text) {
        Kind kind = Kind.of(word + ":");
        if (kind == Kind.RESOLVER) {
            List<String> words = Arrays.stream(Kind.values())
                    .filter(Kind::takesName)
                    .map(each -> each.word.replace(":", ""))
                    .toList();
            throw new IllegalArgumentException(
                    Kind.of(word) != Kind.RESOLVER
                            ? Spelling.quote(Kind.of(word).word) + " takes no name after it"
                            : "unknown source " + Spelling.quote(word) + " in " + Spelling.quote(text)
                                    + Spelling.suggest(word, words));
        }
        if (name.isEmpty()) {
            throw needsName(kind);
        }
        if (!(kind == Kind.HEADER ? HEADER_NAME : OTHER_NAME).matcher(name).matches()) {
            throw new IllegalArgumentException(Spelling.quote(name) + " cannot be the name in " + kind.word
                    + "NAME; write the bare name, and \"|\" or \"+\" between sources");
        }
        if (kind == Kind.JSON && !isJsonPath(name)) {
            throw new IllegalArgumentException(Spelling.quote(name)
                    + " is not a path in JSON; write names and positions with dots between, as in json:items.0.id");
        }
        return new Source(kind, kind == Kind.HEADER ? name.toLowerCase(Locale.ROOT) : name, List.of());
    }

    /** JSONPath and JSON Pointer would be taken for names, and never found. */
    private static boolean isJsonPath(String path) {
        return !path.startsWith("/")
                && Arrays.stream(path.split("\\.", -1))
                        .noneMatch(
                                step -> step.isEmpty() || step.equals("$") || step.equals("*") || step.contains("["));
    }

    private static IllegalArgumentException needsName(Kind kind) {
        return new IllegalArgumentException(
                "\"" + kind.word.replace(":", "") + "\" needs a name; write " + kind.word + "NAME");
    }

    /** What this stands for beside these resolvers, each of which wins over a built-in source of its name. */
    public Source bind(Set<String> resolvers) {
        if (kind != Kind.RESOLVER || resolvers.contains(name)) {
            return this;
        }
        Kind builtIn = Kind.of(name);
        return builtIn == Kind.RESOLVER ? this : new Source(builtIn, "", normalisations);
    }

    /** Throws if this is neither a built-in source nor one of these resolvers. */
    public void checkResolver(Set<String> resolvers) {
        if (bind(resolvers).kind == Kind.RESOLVER && !resolvers.contains(name)) {
            List<String> valid = new ArrayList<>(resolvers);
            Arrays.stream(Kind.values())
                    .filter(each -> each != Kind.RESOLVER)
                    .forEach(each -> valid.add(each.takesName() ? each.word + "NAME" : each.word));
            String advice = Spelling.suggest(name, valid);
            throw new IllegalArgumentException(Spelling.quote(name) + " is neither a source nor a registered resolver"
                    + (advice.isEmpty() ? "; write one such as ip, principal or header:NAME" : advice));
        }
    }

    /** The text as this source spells it. */
    public String normalise(String value) {
        String text = value;
        for (int i = 0; i < normalisations.size(); i++) {
            text = normalisations.get(i).apply(text);
        }
        return text;
    }

    public boolean readsBody() {
        return kind == Kind.FORM || kind == Kind.JSON;
    }

    /** Whether it may have no value until the application has found out who is calling. */
    public boolean followsAuthentication() {
        return switch (kind) {
            case PRINCIPAL, ROLE, CLAIM, ATTRIBUTE, RESOLVER -> true;
            default -> false;
        };
    }

    /** Whether it can tell one user from another, wherever they call from. */
    public boolean canNameAccount() {
        return kind == Kind.PRINCIPAL || (!isOpen() && kind != Kind.REQUEST_PATH);
    }

    /** Whether its values are known to be no secrets, and so can be shown. */
    public boolean isOpen() {
        return kind.isReserved() || kind == Kind.METHOD || kind == Kind.HOST || kind == Kind.ROLE;
    }

    /** This names counters in Redis, so a change to the spelling resets them. */
    @Override
    public String toString() {
        String text = kind.word + name;
        for (Normalisation normalisation : normalisations) {
            text = Spelling.of(normalisation) + "(" + text + ")";
        }
        return text;
    }
}
