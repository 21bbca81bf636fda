package dev.headgate.spring.internal.webflux;

import dev.headgate.servlet.internal.response.ResponseFields;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.http.HttpHeaders;

/** Spring's headers, through the methods that are the same in Spring 6 and 7. */
record HeaderFields(HttpHeaders headers) implements ResponseFields {
    @Override
    public void set(String name, String value) {
        headers.set(name, value);
    }

    @Override
    public boolean has(String name) {
        return headers.getFirst(name) != null;
    }

    @Override
    public List<String> lines(String name) {
        if (!has(name)) {
            return List.of();
        }
        // A header that came in several spellings may be listed under each, with all of its lines.
        Map<String, List<String>> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.forEach(all::putIfAbsent);
        return List.copyOf(all.getOrDefault(name, List.of()));
    }
}
