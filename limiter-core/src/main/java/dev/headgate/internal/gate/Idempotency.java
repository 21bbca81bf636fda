package dev.headgate.internal.gate;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Tells from a request whether it does no harm to send it twice. */
final class Idempotency {
    /** Those of RFC 9110, and the safe method with a body. */
    private static final Set<String> METHODS = Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE", "QUERY");

    private Idempotency() {}

    /** Vendors put a prefix of their own before the name of the key's header. */
    static boolean isShownBy(String method, Map<String, List<String>> headers) {
        return METHODS.contains(method)
                || headers.entrySet().stream()
                        .filter(header ->
                                header.getKey().toLowerCase(Locale.ROOT).endsWith("idempotency-key"))
                        .flatMap(header -> header.getValue().stream())
                        .anyMatch(key -> !key.isBlank());
    }
}
