package dev.headgate.servlet.internal.admin;

import dev.headgate.servlet.Site;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Collections;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;

/** A reverse proxy that serves a site under {@code /ops}, and can lose the answers to one of the API's paths. */
final class PrefixProxy implements Site.Handler {
    static final String MAPPING = "/ops/*";

    private static final Set<String> OF_ONE_CONNECTION =
            Set.of("host", "connection", "content-length", "transfer-encoding", "date", "server");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Site upstream;
    private volatile Predicate<String> losing = path -> false;

    PrefixProxy(Site upstream) {
        this.upstream = upstream;
    }

    /** The requests still arrive. */
    void loseAnswersTo(String ending) {
        losing = path -> path.endsWith(ending);
    }

    void loseNothing() {
        losing = path -> false;
    }

    @Override
    public void handle(HttpServletRequest request, HttpServletResponse response) throws Exception {
        String path = request.getRequestURI().substring("/ops".length());
        String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
        HttpRequest.Builder onward = HttpRequest.newBuilder(URI.create(upstream.url(path + query)))
                .method(
                        request.getMethod(),
                        HttpRequest.BodyPublishers.ofByteArray(
                                request.getInputStream().readAllBytes()));
        Collections.list(request.getHeaderNames()).stream()
                .filter(PrefixProxy::isPassedOn)
                .forEach(name -> onward.header(name, request.getHeader(name)));
        HttpResponse<byte[]> answer = http.send(onward.build(), HttpResponse.BodyHandlers.ofByteArray());
        if (losing.test(path)) {
            response.setStatus(HttpServletResponse.SC_GATEWAY_TIMEOUT);
            return;
        }
        response.setStatus(answer.statusCode());
        answer.headers().map().forEach((name, values) -> {
            if (isPassedOn(name)) {
                values.forEach(value -> response.addHeader(name, value));
            }
        });
        response.getOutputStream().write(answer.body());
    }

    private static boolean isPassedOn(String header) {
        return !OF_ONE_CONNECTION.contains(header.toLowerCase(Locale.ROOT));
    }
}
