package dev.headgate.internal.api;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Policy;
import dev.headgate.internal.model.BodyUse;
import dev.headgate.internal.text.Spelling;

/** The optional library with which the filter reads {@code json:}. */
public final class JsonLibrary {
    private JsonLibrary() {}

    /** Throws an {@link IllegalArgumentException} if the policy needs the library and it is missing. */
    public static void require(Policy policy) {
        if (API.unwrap(policy).bodyUse() != BodyUse.JSON) {
            return;
        }
        try {
            Class.forName(
                    "com.fasterxml.jackson.core.StreamReadConstraints", false, JsonLibrary.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    "the policy " + Spelling.quote(policy.name()) + " reads json:, which needs"
                            + " com.fasterxml.jackson.core:jackson-core 2.15 or later; add that dependency, which also works beside Jackson 3",
                    e);
        }
    }
}
