package dev.headgate.servlet.internal.body;

import static dev.headgate.internal.api.Bridge.API;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.headgate.InvalidRequestException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A body that is read as JSON. This is the only code that uses Jackson. */
final class JsonBody {
    static final int MAX_DEPTH = 256;

    /** Names are not pooled, since clients choose them. The size of the body bounds its strings. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private static final int MAX_PLAIN_ZEROS = 64;

    private final ByteBuffer bytes;
    private final List<String> charsetNames;
    private final Map<String, Optional<Object>> values = new HashMap<>();

    JsonBody(ByteBuffer bytes, List<String> charsetNames) {
        this.bytes = bytes;
        this.charsetNames = charsetNames;
    }

    /** A boolean, or the text of a string or number. Each path is looked for once, in the whole of the body. */
    @Nullable
    Object value(String path) {
        return values.computeIfAbsent(path, absent -> Optional.ofNullable(parse(path)))
                .orElse(null);
    }

    private @Nullable Object parse(String path) {
        try (JsonParser parser = JSON.createParser(text())) {
            if (parser.nextToken() == null) {
                throw notJson();
            }
            Object value = find(parser, path, List.of(path.split("\\.")));
            if (parser.nextToken() != null) {
                throw notJson();
            }
            return value;
        } catch (StreamConstraintsException e) {
            throw API.invalidRequest(
                    400,
                    "The request's JSON is nested more than " + MAX_DEPTH
                            + " deep, or has a name or a number that is too long.");
        } catch (IOException | NumberFormatException | ArithmeticException e) {
            throw notJson();
        }
    }

    /** Some applications go by the declared charset and others ignore it, so both must give the same text. */
    private String text() throws CharacterCodingException {
        String text = UTF_8.decode(bytes.duplicate()).toString();
        for (String name : charsetNames) {
            if (!BodyHeaders.charset(name).decode(bytes.duplicate()).toString().equals(text)) {
                throw API.invalidRequest(415, "The request's JSON must be in UTF-8, and name no other charset.");
            }
        }
        if (text.indexOf('\ufffd') >= 0) {
            UTF_8.newDecoder().decode(bytes.duplicate());
        }
        return text.startsWith("\ufeff") ? text.substring(1) : text;
    }

    /** Reads the value that the parser is at, to its end. */
    private static @Nullable Object find(JsonParser parser, String path, List<String> steps) throws IOException {
        JsonToken token = parser.currentToken();
        if (steps.isEmpty() || !token.isStructStart()) {
            parser.skipChildren();
            return steps.isEmpty() ? scalar(parser, token) : null;
        }
        Object found = null;
        boolean seen = false;
        for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
            String step = token == JsonToken.START_ARRAY ? Integer.toString(index) : parser.currentName();
            if (token == JsonToken.START_OBJECT) {
                parser.nextToken();
            }
            if (!step.equals(steps.get(0))) {
                parser.skipChildren();
                continue;
            }
            Object value = find(parser, path, steps.subList(1, steps.size()));
            if (seen && !Objects.equals(found, value)) {
                throw API.invalidRequest(400, "The request gives json:" + path + " twice, with different values.");
            }
            found = value;
            seen = true;
        }
        return found;
    }

    private static @Nullable Object scalar(JsonParser parser, JsonToken token) throws IOException {
        if (token.isNumeric()) {
            // 7, 7.0 and 0.7e1 are one number to an application.
            BigDecimal number = new BigDecimal(parser.getText()).stripTrailingZeros();
            return Math.abs((long) number.scale()) > MAX_PLAIN_ZEROS ? number.toString() : number.toPlainString();
        }
        if (token.isBoolean()) {
            return parser.getBooleanValue();
        }
        return token == JsonToken.VALUE_STRING ? parser.getText() : null;
    }

    private static InvalidRequestException notJson() {
        return API.invalidRequest(400, "The request's body is not valid JSON in UTF-8.");
    }
}
