package dev.headgate.servlet.internal.body;

import static dev.headgate.internal.api.Bridge.API;

import jakarta.servlet.http.HttpServletRequest;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a request's headers say of its body. Where containers and frameworks differ, as over a header or a charset that
 * is given twice, every reading counts.
 */
final class BodyHeaders {
    private static final Pattern CHARSET = Pattern.compile("charset\\s*+=\\s*+[\"']?([^\\s;,\"']*+)");

    private final List<String> types;
    private final boolean compressed;

    BodyHeaders(HttpServletRequest request) {
        this.types = values(request, "Content-Type");
        this.compressed = values(request, "Content-Encoding").stream().anyMatch(coding -> !coding.equals("identity"));
    }

    private static List<String> values(HttpServletRequest request, String name) {
        return Collections.list(request.getHeaders(name)).stream()
                .map(value -> value.strip().toLowerCase(Locale.ROOT))
                .filter(value -> !value.isEmpty())
                .toList();
    }

    /** From HTTP/2 on, a body needs no header to announce it. */
    static boolean announceBody(HttpServletRequest request) {
        long length = request.getContentLengthLong();
        return length > 0
                || (length < 0
                        && (request.getHeader("Transfer-Encoding") != null
                                || !request.getProtocol().startsWith("HTTP/1")));
    }

    boolean isForm() {
        return types.stream().anyMatch(type -> type.startsWith("application/x-www-form-urlencoded"));
    }

    /** Why no policy can read such a body, or null if one can. */
    @Nullable
    String whyUnreadable() {
        if (compressed) {
            return "The request's body is compressed. Send it with no Content-Encoding.";
        }
        return types.stream().anyMatch(type -> type.startsWith("multipart/"))
                ? "The request's body is multipart. Send it as JSON or as a URL-encoded form."
                : null;
    }

    List<String> charsetNames() {
        return types.stream()
                .flatMap(type -> CHARSET.matcher(type).results())
                .map(found -> found.group(1))
                .distinct()
                .toList();
    }

    /** Throws a 415 for a name that Java does not know. */
    static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw API.invalidRequest(415, "The request's charset is not known. Send UTF-8.");
        }
    }
}
