package dev.headgate.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.HttpConstraintElement;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletSecurityElement;
import jakarta.servlet.annotation.ServletSecurity.TransportGuarantee;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * An application behind the filter in a real container, on a manual clock, and a client that sends exactly the bytes
 * it is given. An earlier filter signs in the user of the header {@code Test-User}, sets the attribute {@code plan}
 * from {@code Test-Plan}, and allows any {@code Origin}.
 */
public final class Site implements AfterEachCallback {
    public static final Instant START = Instant.parse("2026-03-10T12:00:00Z");

    /** A servlet with this mapping is only for those whom the container has signed in. */
    static final String MEMBERS = "/members/*";

    public final ManualTimeSource time = new ManualTimeSource(START);

    private final Map<String, Servlet> servlets = new LinkedHashMap<>();
    private final List<Consumer<ServletContext>> filters = new ArrayList<>();
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private EnumSet<DispatcherType> dispatchers = EnumSet.allOf(DispatcherType.class);
    private String contextPath = "";
    private boolean rewriting;
    private int port;

    public interface Handler {
        void handle(HttpServletRequest request, HttpServletResponse response) throws Exception;
    }

    public Site at(String path) {
        contextPath = path;
        return this;
    }

    /** See {@link Container#rewriteAddresses}. */
    public Site rewritingAddresses() {
        rewriting = true;
        return this;
    }

    public Site filtering(DispatcherType only) {
        dispatchers = EnumSet.of(only);
        return this;
    }

    public Site servlet(String mapping, Servlet servlet) {
        servlets.put(mapping, servlet);
        return this;
    }

    public Site on(String mapping, Handler handler) {
        return servlet(mapping, new HttpServlet() {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response)
                    throws IOException, ServletException {
                try {
                    handler.handle(request, response);
                } catch (IOException | ServletException | RuntimeException e) {
                    throw e;
                } catch (Exception e) {
                    throw new ServletException(e);
                }
            }
        });
    }

    public Site filter(Filter filter) {
        return filter(filter, Map.of());
    }

    public Site filter(Filter filter, Map<String, String> parameters) {
        String name = "filter-" + filters.size();
        filters.add(context -> register(context, name, filter).setInitParameters(parameters));
        return this;
    }

    public Site filter(String name, Filter filter) {
        filters.add(context -> register(context, name, filter));
        return this;
    }

    /** Adds a filter that is mapped as filters are by default, for a request's first dispatch alone. */
    public Site firstDispatchFilter(String mapping, boolean async, Filter filter) {
        String name = "filter-" + filters.size();
        filters.add(context -> {
            FilterRegistration.Dynamic registration = context.addFilter(name, filter);
            registration.setAsyncSupported(async);
            registration.addMappingForUrlPatterns(null, true, mapping);
        });
        return this;
    }

    /** A limiter with these rules, which is closed after the test. */
    public Limiter limiter(String rules) throws IOException {
        Path file = Files.writeString(Files.createTempFile("headgate", ".yaml"), rules);
        resources.push(() -> Files.delete(file));
        return closeLater(Limiter.builder().config(file).timeSource(time).build());
    }

    public <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    public Site start(String rules) throws Exception {
        return filter(new RateLimitFilter(limiter(rules))).start();
    }

    public Site start() throws Exception {
        for (String mapping : List.of("/*", Container.ERROR_PAGE)) {
            if (!servlets.containsKey(mapping)) {
                on(mapping, (request, response) -> response.getWriter().print("served"));
            }
        }
        Container container = Container.underTest();
        if (rewriting) {
            container.rewriteAddresses();
        }
        return use(container.start(contextPath, (classes, context) -> {
            register(
                    context,
                    "sign-in",
                    (request, response, chain) -> chain.doFilter(
                            signIn((HttpServletRequest) request, (HttpServletResponse) response), response));
            filters.forEach(filter -> filter.accept(context));
            servlets.forEach((mapping, servlet) -> {
                ServletRegistration.Dynamic registration = context.addServlet(mapping, servlet);
                registration.setAsyncSupported(true);
                registration.addMapping(mapping);
                if (mapping.equals(MEMBERS)) {
                    registration.setServletSecurity(new ServletSecurityElement(
                            new HttpConstraintElement(TransportGuarantee.NONE, Container.ROLE)));
                }
            });
        }));
    }

    public Site deploy(Path webapp) throws Exception {
        return use(Container.underTest().deploy(contextPath, webapp));
    }

    public Site use(Container.Running running) {
        resources.push(running.stop());
        port = running.port();
        return this;
    }

    private FilterRegistration register(ServletContext context, String name, Filter filter) {
        FilterRegistration.Dynamic registration = context.addFilter(name, filter);
        registration.setAsyncSupported(true);
        registration.addMappingForUrlPatterns(dispatchers, true, "/*");
        return registration;
    }

    private static HttpServletRequest signIn(HttpServletRequest request, HttpServletResponse response) {
        if (request.getHeader("Origin") != null && request.getDispatcherType() == DispatcherType.REQUEST) {
            response.setHeader("Access-Control-Allow-Origin", "*");
            response.setHeader("Access-Control-Expose-Headers", "X-Request-Id");
        }
        request.setAttribute("plan", request.getHeader("Test-Plan"));
        String user = request.getHeader("Test-User");
        return new HttpServletRequestWrapper(request) {
            @Override
            public Principal getUserPrincipal() {
                return user == null ? super.getUserPrincipal() : () -> user;
            }
        };
    }

    public String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    /** Sends {@code [METHOD] TARGET} and leaves the response unread. */
    public Socket open(String request, String... headers) throws IOException {
        StringBuilder head = new StringBuilder(request.startsWith("/") ? "GET " + request : request);
        head.append(" HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n");
        for (String header : headers) {
            head.append(header).append("\r\n");
        }
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
        socket.getOutputStream().write(head.append("\r\n").toString().getBytes(ISO_8859_1));
        return socket;
    }

    public Reply send(String request, String... headers) {
        try (Socket socket = open(request, headers)) {
            return Reply.read(socket);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends a body of known length. */
    public Reply post(String request, String type, byte[] body, String... headers) {
        String[] all = Stream.concat(
                        Stream.of("Content-Type: " + type, "Content-Length: " + body.length), Stream.of(headers))
                .toArray(String[]::new);
        try (Socket socket = open(request.startsWith("/") ? "POST " + request : request, all)) {
            socket.getOutputStream().write(body);
            return Reply.read(socket);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Reply post(String request, String type, String body, String... headers) {
        return post(request, type, body.getBytes(StandardCharsets.UTF_8), headers);
    }

    public int status(String request, String... headers) {
        return send(request, headers).status();
    }

    public Long remaining(String request, String... headers) {
        return send(request, headers).remaining();
    }

    public List<Integer> statuses(int times, String request, String... headers) {
        return IntStream.range(0, times)
                .mapToObj(unused -> status(request, headers))
                .toList();
    }

    public void stop() throws Exception {
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        stop();
    }
}
