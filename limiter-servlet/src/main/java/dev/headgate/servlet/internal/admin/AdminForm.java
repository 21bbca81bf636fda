package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.text.Spelling;
import dev.headgate.servlet.internal.response.Rejection;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a request to the admin API, as people type and paste them. A field that means nothing is refused. */
final class AdminForm {
    /** The fields that name a caller. */
    private static final List<String> CALLER = List.of("id", "policy", "source", "key", "plan");

    private static final Pattern AROUND =
            Pattern.compile("^[\\s\\p{Z}\\p{Cf}]++|(?<![\\s\\p{Z}\\p{Cf}])[\\s\\p{Z}\\p{Cf}]++$");

    private final Map<String, String> values = new HashMap<>();

    /** A form that names a caller, and may have these fields besides. {@code x.NAME} stands for any name after the dot. */
    AdminForm(HttpServletRequest request, String... more) throws Rejection {
        List<String> known = Stream.concat(CALLER.stream(), Stream.of(more)).toList();
        for (Map.Entry<String, String[]> field : request.getParameterMap().entrySet()) {
            String name = field.getKey();
            if (!known.contains(name) && !known.contains(name.replaceFirst("\\..+", ".NAME"))) {
                // A key that was pasted without its name stands where a name does.
                throw new Rejection(
                        400,
                        "Unknown field" + (Spelling.isHarmless(name, known) ? " " + Spelling.quote(name) : "")
                                + Spelling.suggest(name, known));
            }
            if (Stream.of(field.getValue()).distinct().count() > 1) {
                throw new Rejection(400, "The field \"" + name + "\" is given twice.");
            }
            values.put(name, AROUND.matcher(field.getValue()[0]).replaceAll(""));
        }
    }

    @Nullable
    String optional(String name) {
        String value = values.get(name);
        return value == null || value.isEmpty() ? null : value;
    }

    /** The fields {@code prefix.NAME} that have a value, by name. That of {@code prefix} alone is empty. */
    Map<String, String> under(String prefix) {
        Map<String, String> found = new TreeMap<>();
        values.forEach((name, value) -> {
            if ((name + ".").startsWith(prefix + ".") && !value.isEmpty()) {
                found.put(name.substring(Math.min(name.length(), prefix.length() + 1)), value);
            }
        });
        return found;
    }

    String required(String name) throws Rejection {
        String value = optional(name);
        if (value == null) {
            throw new Rejection(400, "The field \"" + name + "\" is missing.");
        }
        return value;
    }
}
