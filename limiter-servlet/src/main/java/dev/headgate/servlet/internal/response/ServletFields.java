package dev.headgate.servlet.internal.response;

import jakarta.servlet.http.HttpServletResponse;
import java.util.Collection;

/** The headers of a servlet response. */
public record ServletFields(HttpServletResponse response) implements ResponseFields {
    @Override
    public void set(String name, String value) {
        response.setHeader(name, value);
    }

    @Override
    public boolean has(String name) {
        return response.containsHeader(name);
    }

    @Override
    public Collection<String> lines(String name) {
        return response.getHeaders(name);
    }
}
