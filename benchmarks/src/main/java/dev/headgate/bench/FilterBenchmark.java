package dev.headgate.bench;

import dev.headgate.Limiter;
import dev.headgate.servlet.RateLimitFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * What the filter itself costs a request under one policy, with no container or socket, whose noise would hide it.
 * {@code others} policies with conditions are on other routes.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class FilterBenchmark {
    @Param("0")
    public int others;

    @Param("false")
    public boolean conditional;

    private final Request request = new Request();
    private final Response response = new Response();
    private Limiter limiter;
    private RateLimitFilter filter;

    @Setup
    public void open() {
        Map<String, Object> policies = new LinkedHashMap<>();
        policies.put("api", policy("/api/chat/**", conditional));
        for (int i = 0; i < others; i++) {
            policies.put("other" + i, policy("/api/other" + i + "/**", true));
        }
        limiter = Limiter.builder()
                .overrides("benchmark", Map.of("policies", policies))
                .build();
        filter = new RateLimitFilter(limiter);
    }

    private static Map<String, String> policy(String route, boolean conditional) {
        Map<String, String> policy =
                new HashMap<>(Map.of("match", route, "key", "header:X-Api-Key", "limit", "1000000000/min"));
        if (conditional) {
            policy.put("when", "header:User-Agent = *crawler* | *bot*");
            policy.put("unless", "method = DELETE");
        }
        return policy;
    }

    @Benchmark
    public void request() throws IOException, ServletException {
        request.attributes.clear();
        response.headers = 0;
        filter.doFilter(request, response, (in, out) -> {});
        if (response.headers == 0) {
            throw new IllegalStateException("the policy did not apply");
        }
    }

    @TearDown
    public void close() {
        limiter.close();
    }

    /** So that a method which the filter comes to use fails the run, and is not timed as a reflective call. */
    private static <T> T unsupported(Class<T> type) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    throw new UnsupportedOperationException(method.getName());
                }));
    }

    private static final class Request extends HttpServletRequestWrapper {
        private final Map<String, Object> attributes = new HashMap<>();

        Request() {
            super(unsupported(HttpServletRequest.class));
        }

        @Override
        public @Nullable Object getAttribute(String name) {
            return attributes.get(name);
        }

        @Override
        public void setAttribute(String name, Object value) {
            attributes.put(name, value);
        }

        @Override
        public String getHeader(String name) {
            return name.equals("user-agent") ? "Mozilla/5.0 (compatible; ExampleBot/2.1)" : "key-1";
        }

        @Override
        public String getMethod() {
            return "GET";
        }

        @Override
        public String getRequestURI() {
            return "/api/chat/7";
        }

        @Override
        public String getServletPath() {
            return getRequestURI();
        }

        @Override
        public String getContextPath() {
            return "";
        }

        @Override
        public @Nullable String getPathInfo() {
            return null;
        }

        @Override
        public @Nullable HttpServletMapping getHttpServletMapping() {
            return null;
        }

        @Override
        public DispatcherType getDispatcherType() {
            return DispatcherType.REQUEST;
        }

        @Override
        public boolean isAsyncStarted() {
            return false;
        }
    }

    private static final class Response extends HttpServletResponseWrapper {
        private int headers;

        Response() {
            super(unsupported(HttpServletResponse.class));
        }

        @Override
        public void setHeader(String name, String value) {
            headers++;
        }

        @Override
        public boolean containsHeader(String name) {
            return false;
        }

        @Override
        public boolean isCommitted() {
            return false;
        }

        @Override
        public int getStatus() {
            return SC_OK;
        }
    }
}
