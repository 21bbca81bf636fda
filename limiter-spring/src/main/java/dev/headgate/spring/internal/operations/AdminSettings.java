package dev.headgate.spring.internal.operations;

import java.util.regex.Pattern;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The admin page is on if it has a token or a role. A blank one, as from a variable that is not set, is none. */
@ConfigurationProperties("headgate.admin")
record AdminSettings(
        @DefaultValue("/headgate") String path,
        @DefaultValue("") String token,
        @DefaultValue("") String role) {
    private static final Pattern PATH = Pattern.compile("(/[\\w~-][\\w.~-]*)+");

    AdminSettings {
        path = path.strip().replaceFirst("^/?", "/").replaceFirst("/\\**$", "");
        role = role.strip().replaceFirst("^ROLE_", "");
        if (!PATH.matcher(path).matches()) {
            throw new IllegalArgumentException("headgate.admin.path must be a prefix of its own, such as /headgate");
        }
    }

    boolean isOn() {
        return !token.isBlank() || !role.isEmpty();
    }

    /** Leaves the token out. */
    @Override
    public String toString() {
        return "the admin page at " + path + "/";
    }
}
