package dev.headgate.internal.config;

import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a limiter's rules come from, at start-up and at each reload: a file or a resource or neither, then overrides,
 * then code.
 */
public record RulesSource(
        @Nullable Path file, @Nullable URL resource, List<YamlValue> overrides, Set<String> resolvers, CodeRules code) {
    /** The rules file, if it is one on disk. */
    public @Nullable Path watchedFile() {
        return resource != null ? RulesReader.asFile(resource) : file;
    }

    /** The rules as they now stand. */
    public Rules read() {
        if (file != null) {
            return code.over(RulesReader.read(file, overrides, resolvers, Placeholders.SYSTEM));
        }
        return code.over(
                resource != null
                        ? RulesReader.read(resource, overrides, resolvers)
                        : RulesReader.read(overrides, resolvers));
    }
}
