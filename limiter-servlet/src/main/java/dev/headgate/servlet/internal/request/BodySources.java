package dev.headgate.servlet.internal.request;

import dev.headgate.HttpSettings;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** The sources of one request that are in its body. Each throws an {@link InvalidRequestException} if that is faulty. */
public interface BodySources {
    /** For a caller of whom nothing is charged, and whose body must stay unread. */
    BodySources NONE = new BodySources() {};

    /** The value of a parameter, from the query or the body. */
    default @Nullable String formValue(HttpServletRequest request, HttpSettings settings, String name) {
        return null;
    }

    /** A boolean, or the text of a string or number. */
    default @Nullable Object jsonValue(HttpServletRequest request, HttpSettings settings, String path) {
        return null;
    }
}
