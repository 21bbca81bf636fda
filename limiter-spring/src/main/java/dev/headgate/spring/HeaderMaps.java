package dev.headgate.spring;

import dev.headgate.GatedRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpHeaders;

/** Reads and copies headers in a way that links on Spring 6, where they are a map, and on Spring 7, where they are not. */
final class HeaderMaps {
    private HeaderMaps() {}

    static Map<String, List<String>> of(HttpHeaders headers) {
        Map<String, List<String>> map = new LinkedHashMap<>();
        headers.forEach(map::put);
        return map;
    }

    /** Makes one set of headers the same as another, without the header that is meant for the gate. */
    static void copyForUpstream(HttpHeaders from, HttpHeaders to) {
        to.clear();
        from.forEach((name, values) -> {
            if (!name.equalsIgnoreCase(GatedRequest.HEADER)) {
                to.addAll(name, values);
            }
        });
    }
}
