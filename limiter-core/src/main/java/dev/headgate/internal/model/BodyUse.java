package dev.headgate.internal.model;

import java.util.stream.Stream;

/** How much policies need of a request's body. Each constant covers those before it. */
public enum BodyUse {
    NONE,
    /** The body, if it is a form. */
    FORM,
    /** The body, whatever its type. */
    JSON;

    public static BodyUse of(Stream<Source> sources) {
        return sources.map(source -> source.kind() == Source.Kind.JSON ? JSON : source.readsBody() ? FORM : NONE)
                .reduce(NONE, BodyUse::and);
    }

    public BodyUse and(BodyUse other) {
        return compareTo(other) < 0 ? other : this;
    }
}
