package dev.headgate.servlet.internal.body;

import dev.headgate.servlet.internal.request.ContainerRequest;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UnsupportedEncodingException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request whose body the application can read in any of the usual ways, though the limiter has read it too. */
final class ReplayedRequest extends HttpServletRequestWrapper {
    private final HttpServletResponse response;
    private final Replay replay;

    private ReplayedRequest(HttpServletRequest request, HttpServletResponse response, Replay replay) {
        super(request);
        this.response = response;
        this.replay = replay;
    }

    /** Wraps a request once, or its fields would be given twice. */
    static HttpServletRequest of(HttpServletRequest request, HttpServletResponse response, Replay replay) {
        boolean wrapped = request instanceof ReplayedRequest
                || (request instanceof ServletRequestWrapper wrapper && wrapper.isWrapperFor(ReplayedRequest.class));
        return wrapped ? request : new ReplayedRequest(request, response, replay);
    }

    @Override
    public ServletInputStream getInputStream() throws IOException {
        return replay.input(this);
    }

    @Override
    public BufferedReader getReader() throws IOException {
        return replay.reader(this);
    }

    @Override
    public void setCharacterEncoding(@Nullable String name) throws UnsupportedEncodingException {
        super.setCharacterEncoding(name);
        replay.charsetName = name;
    }

    @Override
    public @Nullable String getCharacterEncoding() {
        return replay.charsetName != null ? replay.charsetName : super.getCharacterEncoding();
    }

    /** The container would put its own request in the context, and that has lost its body. */
    @Override
    public AsyncContext startAsync() {
        ServletResponse original = response;
        while (original instanceof ServletResponseWrapper wrapper) {
            original = wrapper.getResponse();
        }
        return startAsync(new ReplayedRequest(new ContainerRequest(this).unwrapped(), response, replay), original);
    }

    @Override
    public @Nullable String getParameter(String name) {
        String[] values = getParameterValues(name);
        return values == null ? null : values[0];
    }

    @Override
    public String @Nullable [] getParameterValues(String name) {
        List<String> ofBody = replay.fields(this).get(name);
        String[] others = super.getParameterValues(name);
        return ofBody == null ? others : join(others, ofBody);
    }

    @Override
    public Enumeration<String> getParameterNames() {
        return Collections.enumeration(getParameterMap().keySet());
    }

    @Override
    public Map<String, String[]> getParameterMap() {
        Map<String, List<String>> ofBody = replay.fields(this);
        Map<String, String[]> all = new LinkedHashMap<>(super.getParameterMap());
        ofBody.forEach((name, values) -> all.put(name, join(all.get(name), values)));
        return Collections.unmodifiableMap(all);
    }

    private static String[] join(String @Nullable [] ofQuery, List<String> ofBody) {
        return Stream.concat(Stream.ofNullable(ofQuery).flatMap(Stream::of), ofBody.stream())
                .toArray(String[]::new);
    }
}
