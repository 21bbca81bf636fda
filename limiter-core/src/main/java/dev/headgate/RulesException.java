package dev.headgate;

import dev.headgate.internal.text.Spelling;

/**
 * Thrown for a rules file that cannot be used. The message is one line that says where, what and how to mend it:
 *
 * <pre>
 * headgate.yaml:12: policies.login.limit: unknown window "minuet" in "10/minuet"; did you mean "minute"?
 * </pre>
 *
 * <p>It never holds a password. For that reason the YAML parser's own exception, which quotes the file, is not kept as
 * its cause.
 */
public final class RulesException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    RulesException(String file, int line, String path, String problem) {
        super(Spelling.visible(
                file + (line > 0 ? ":" + line : "") + ": " + (path.isEmpty() ? "" : path + ": ") + problem));
    }
}
