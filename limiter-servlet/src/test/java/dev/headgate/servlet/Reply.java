package dev.headgate.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.eclipse.jetty.util.ajax.JSON;

/** A response as it came over the wire. */
public record Reply(int status, List<String> headerLines, String body) {
    /** Reads until the server closes the connection. */
    public static Reply read(Socket socket) throws IOException {
        String text = new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        int blank = text.indexOf("\r\n\r\n");
        List<String> head = text.substring(0, blank).lines().toList();
        return new Reply(
                Integer.parseInt(head.get(0).substring(9, 12)),
                head.subList(1, head.size()),
                text.substring(blank + 4));
    }

    /** The header's lines, joined, or null. */
    public String header(String name) {
        String value = headerLines.stream()
                .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
                .map(line -> line.substring(name.length() + 1).strip())
                .collect(Collectors.joining(", "));
        return value.isEmpty() ? null : value;
    }

    /** Null if no limit applied. */
    public Long remaining() {
        String remaining = header("X-RateLimit-Remaining");
        return remaining == null ? null : Long.valueOf(remaining);
    }

    @SuppressWarnings("unchecked")
    public Map<String, Object> json() {
        return (Map<String, Object>) new JSON().fromJSON(body);
    }
}
