package dev.headgate.servlet.internal.admin;

import dev.headgate.Limiter;
import jakarta.servlet.ServletConfig;
import jakarta.servlet.ServletException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The init parameters of the admin or usage servlet. */
public final class ServletParameters {
    /** The attribute of the context under which a filter leaves its limiter. */
    public static final String LIMITER = Limiter.class.getName();

    private final ServletConfig config;

    public ServletParameters(ServletConfig config, String... names) throws ServletException {
        this.config = config;
        for (String name : Collections.list(config.getInitParameterNames())) {
            if (!List.of(names).contains(name)) {
                throw fault("unknown init parameter \"" + name + "\"; the parameters are " + String.join(", ", names));
            }
            if (config.getInitParameter(name).isBlank()) {
                throw fault("the init parameter \"" + name + "\" is empty; give it a value or remove it");
            }
        }
    }

    public @Nullable String get(String name) {
        String value = config.getInitParameter(name);
        return value == null ? null : value.strip();
    }

    /** The limiter that was given to the constructor, else the filter's. */
    public Limiter limiter(@Nullable Limiter given) throws ServletException {
        if (given != null) {
            return given;
        }
        if (config.getServletContext().getAttribute(LIMITER) instanceof Limiter limiter) {
            return limiter;
        }
        throw fault("no RateLimitFilter has started; add one, or pass a Limiter to the servlet's constructor");
    }

    public ServletException fault(String cause) {
        return new ServletException("The servlet " + config.getServletName() + " cannot start: " + cause);
    }
}
