package dev.headgate.servlet.internal.body;

import static dev.headgate.internal.api.Bridge.API;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headgate.InvalidRequestException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a URL-encoded body. The limiter and the application both get them from here, so the two cannot differ.
 *
 * <p>A faulty body still has the fields that could be read, since a shadow policy passes it on.
 */
final class FormBody {
    static final int MAX_FIELDS = 10_000;

    private static final Pattern FIELD = Pattern.compile("[^&]++");
    private static final String SYNTAX = "a=+&%0";

    private final Map<String, List<String>> fields = new LinkedHashMap<>();
    private @Nullable InvalidRequestException fault;

    /** @param charsetName the request's, or null for UTF-8 */
    FormBody(ByteBuffer body, @Nullable String charsetName) {
        Charset charset = charsetName == null ? UTF_8 : BodyHeaders.charset(charsetName);
        if (!charset.decode(ISO_8859_1.encode(SYNTAX)).toString().equals(SYNTAX)) {
            throw API.invalidRequest(415, "A form cannot be sent in the request's charset. Send UTF-8.");
        }
        Matcher field = FIELD.matcher(ISO_8859_1.decode(body));
        for (int count = 1; field.find(); count++) {
            if (count > MAX_FIELDS) {
                fault = API.invalidRequest(413, "The request's form has more than " + MAX_FIELDS + " fields.");
                return;
            }
            add(field.group().split("=", 2), charset);
        }
    }

    private void add(String[] pair, Charset charset) {
        try {
            String value = pair.length == 1 ? "" : decode(pair[1], charset);
            fields.computeIfAbsent(decode(pair[0], charset), name -> new ArrayList<>(1))
                    .add(value);
        } catch (IllegalArgumentException | CharacterCodingException e) {
            if (fault == null) {
                fault = API.invalidRequest(
                        400, "The request's form is not URL-encoded text in " + charset.name() + ".");
            }
        }
    }

    private static String decode(String encoded, Charset charset) throws CharacterCodingException {
        return charset.newDecoder()
                .decode(ISO_8859_1.encode(URLDecoder.decode(encoded, ISO_8859_1)))
                .toString();
    }

    Map<String, List<String>> fields() {
        return fields;
    }

    /** The fields, if the whole body could be read. */
    Map<String, List<String>> requireFields() {
        if (fault != null) {
            throw fault;
        }
        return fields;
    }
}
