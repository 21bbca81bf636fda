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
        Rules rules = code.over(readBeneathCode());
        code.policies().forEach(new Replacements(rules.policies(), resolvers)::check);
        return rules;
    }

    private Rules readBeneathCode() {
        if (file != null) {
            return RulesReader.read(file, overrides, resolvers, code.policies(), Placeholders.SYSTEM);
        }
        return resource != null
                ? RulesReader.read(resource, overrides, resolvers, code.policies())
                : RulesReader.read(overrides, resolvers, code.policies());
    }
}
