package dev.headgate.internal.config;

import java.util.LinkedHashSet;
import java.util.Set;

/** Names what a limiter's rules are read from, the weakest first. */
public final class RulesOrigin {
    private RulesOrigin() {}

    /** A URL loses its credentials and its query. */
    public static String of(RulesSource source) {
        Set<String> names = new LinkedHashSet<>();
        if (source.text() != null) {
            names.add(source.text().name());
        } else if (source.file() != null) {
            names.add(source.file().toString());
        } else if (source.resource() != null) {
            names.add(source.resource().toString());
        }
        source.overrides().forEach(override -> names.add(override.origin()));
        if (names.isEmpty() || !source.code().policies().isEmpty()) {
            names.add("code");
        }
        return String.join(
                ", ",
                names.stream()
                        .map(name -> name.replaceFirst("//.*@", "//").replaceFirst("\\?.*", ""))
                        .toList());
    }
}
