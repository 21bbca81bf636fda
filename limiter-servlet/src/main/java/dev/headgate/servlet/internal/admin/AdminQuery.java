package dev.headgate.servlet.internal.admin;

import dev.headgate.servlet.internal.response.Rejection;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** The parameters of a GET to the admin API. */
record AdminQuery(HttpServletRequest request) {
    @Nullable
    String optional(String name) {
        String value = request.getParameter(name);
        return value == null || value.isBlank() ? null : value.strip();
    }

    /** How many rows of a list are wanted. */
    int rows(int usual, int max) throws Rejection {
        String rows = optional("rows");
        if (rows == null) {
            return usual;
        }
        if (!rows.matches("[1-9][0-9]{0,8}") || Integer.parseInt(rows) > max) {
            throw new Rejection(400, "\"rows\" must be from 1 to " + max + ".");
        }
        return Integer.parseInt(rows);
    }
}
