package dev.headgate.servlet.internal.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import java.io.IOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** A client of the admin API at {@code /admin/api/}, who sends these headers with every request. */
public record Operator(Site site, List<String> headers) {
    static final String TOKEN = "a-long-token-for-the-tests";

    static Operator withToken(Site site) {
        return new Operator(site, List.of("Authorization: Bearer " + TOKEN));
    }

    Operator and(String... more) {
        List<String> all = new ArrayList<>(headers);
        all.addAll(List.of(more));
        return new Operator(site, all);
    }

    Reply get(String path) {
        return site.send("/admin/api/" + path, headers.toArray(String[]::new));
    }

    /** Posts a form of names and values. */
    Reply post(String path, Object... fields) throws IOException {
        StringJoiner form = new StringJoiner("&");
        for (int i = 0; i < fields.length; i += 2) {
            form.add(fields[i] + "=" + URLEncoder.encode(fields[i + 1].toString(), UTF_8));
        }
        return postBody(path, "application/x-www-form-urlencoded", form.toString());
    }

    Reply postBody(String path, String type, String body) throws IOException {
        List<String> all = and("Content-Type: " + type, "Content-Length: " + body.length()).headers;
        try (Socket socket = site.open("POST /admin/api/" + path, all.toArray(String[]::new))) {
            socket.getOutputStream().write(body.getBytes(ISO_8859_1));
            return Reply.read(socket);
        }
    }

    /** The objects in an array of a successful answer. */
    @SuppressWarnings("unchecked")
    public static List<Map<String, Object>> rows(Reply reply, String array) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return Arrays.stream((Object[]) reply.json().get(array))
                .map(row -> (Map<String, Object>) row)
                .toList();
    }

    /** Each limit of an answer about usage, as {@code name used/quota}. */
    public static List<String> usage(Reply reply) {
        return rows(reply, "limits").stream()
                .map(limit -> limit.get("name") + " " + limit.get("used") + "/" + limit.get("quota"))
                .toList();
    }
}
