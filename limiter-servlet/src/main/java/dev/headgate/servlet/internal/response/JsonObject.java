package dev.headgate.servlet.internal.response;

import static java.util.stream.Collectors.joining;

import dev.headgate.internal.text.JsonText;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A response in JSON, member by member. A value that is no number, boolean, collection, map or object goes in as text. */
public final class JsonObject {
    private final StringJoiner members = new StringJoiner(",", "{", "}");

    public static JsonObject of(Map<?, ?> members) {
        JsonObject json = new JsonObject();
        members.forEach((name, value) -> json.put(String.valueOf(name), value));
        return json;
    }

    public JsonObject put(String name, @Nullable Object value) {
        members.add(JsonText.string(name) + ":" + text(value));
        return this;
    }

    private static String text(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return number.stripTrailingZeros().toPlainString();
        }
        if (value instanceof Map<?, ?> map) {
            return of(map).toString();
        }
        if (value instanceof Collection<?> items) {
            return items.stream().map(JsonObject::text).collect(joining(",", "[", "]"));
        }
        return value == null || value instanceof Number || value instanceof Boolean || value instanceof JsonObject
                ? String.valueOf(value)
                : JsonText.string(value.toString());
    }

    public void send(HttpServletResponse response, String contentType) throws IOException {
        byte[] body = (this + "\n").getBytes(StandardCharsets.US_ASCII);
        response.setHeader("Cache-Control", "no-store");
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setContentType(contentType);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    @Override
    public String toString() {
        return members.toString();
    }
}
