package dev.headgate.servlet.internal.admin;

import dev.headgate.Limiter;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.internal.request.RequestCallers;
import dev.headgate.servlet.internal.response.JsonObject;
import dev.headgate.servlet.internal.response.Rejection;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.MappingMatch;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Routes the admin servlet's requests. The page's files hold no data: all of that comes through the API. */
public final class AdminRouter {
    private static final int MAX_FORM_BYTES = 16_384;
    private static final int LISTED_CALLERS = 10;
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final String PAGE = "index.html";
    private static final Set<String> FILES = Set.of(
            "admin.css",
            "account-view.js",
            "account.js",
            "admin.js",
            "api.js",
            "bars.js",
            "callers.js",
            "charts.js",
            "dom.js",
            "format.js",
            "grant.js",
            "in-force.js",
            "interventions.js",
            "look-up.js",
            "nodes.js",
            "rules.js",
            "store.js",
            "updates.js",
            "waiting.js");
    private static final String CONTENT_POLICY = "default-src 'none'; script-src 'self'; style-src 'self';"
            + " connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    private final Console console;
    private final RequestCallers callers;
    private final AdminAccess access;
    private final TrafficStats traffic;
    private final AdminAccounts accounts;
    private final AdminReports reports;
    private final TrafficReports trafficReports;

    public AdminRouter(Limiter limiter, @Nullable String token, @Nullable String role) {
        this.console = Console.of(limiter);
        this.callers = new RequestCallers(limiter);
        this.access = new AdminAccess(token, role, console::epochMicros);
        this.traffic = new TrafficStats(console::epochMicros);
        FleetFigures fleet = new FleetFigures(console, traffic);
        CallerFinder finder = new CallerFinder(console, traffic, fleet);
        this.accounts = new AdminAccounts(console, finder);
        this.reports = new AdminReports(limiter, console, traffic);
        this.trafficReports = new TrafficReports(console, traffic, fleet, finder);
        if (!access.isClosed()) {
            console.attach(traffic);
            console.membership().publish(fleet::published);
        }
    }

    public void close() {
        console.detach(traffic);
        console.membership().publish(null);
    }

    public void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setHeader("Content-Security-Policy", CONTENT_POLICY);
        response.setHeader("Cache-Control", "no-store");
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader("Referrer-Policy", "same-origin");
        String path = Objects.requireNonNullElse(request.getPathInfo(), "");
        String file = path.isEmpty() ? "" : path.substring(1);
        try {
            if (path.isEmpty() && request.getHttpServletMapping().getMappingMatch() != MappingMatch.PATH) {
                throw new Rejection(500, "The admin servlet must be mapped to a prefix, such as /admin/*.");
            } else if (path.isEmpty() && !access.isClosed()) {
                // Relative, so that it holds behind a proxy that adds a prefix. The page's own links need the slash.
                String prefix = request.getContextPath() + request.getServletPath();
                response.setStatus(HttpServletResponse.SC_FOUND);
                response.setHeader("Location", "./" + prefix.substring(prefix.lastIndexOf('/') + 1) + "/");
            } else if (file.isEmpty()) {
                page(request, response);
            } else if (FILES.contains(file) && !access.isClosed()) {
                allow("GET", request, response);
                send(file, file.endsWith(".css") ? "text/css" : "text/javascript", response);
            } else {
                api(file, request, response).send(response, "application/json");
            }
        } catch (Rejection rejection) {
            rejection.send(response);
        } catch (IllegalArgumentException e) {
            new Rejection(400, e.getMessage()).send(response);
        } catch (IllegalStateException e) {
            new Rejection(503, e.getMessage()).send(response);
        }
    }

    /** A browser cannot send a token with its first request, so the 401 carries the page, which then asks for one. */
    private void page(HttpServletRequest request, HttpServletResponse response) throws Rejection, IOException {
        try {
            access.admit(request, response, address(request));
        } catch (Rejection rejection) {
            if (!access.takesToken()) {
                throw rejection;
            }
            response.setStatus(rejection.status());
        }
        allow("GET", request, response);
        send(PAGE, "text/html", response);
    }

    private JsonObject api(String path, HttpServletRequest request, HttpServletResponse response)
            throws Rejection, IOException {
        AdminAccess.checkOrigin(request);
        String address = address(request);
        String operator = access.admit(request, response, address) + " at " + address;
        return switch (path) {
            case "api/policies", "api/traffic", "api/fleet", "api/overrides", "api/store" ->
                report(path, request, response);
            case "api/usage" -> accounts.usage(form(request, response));
            case "api/reset" -> accounts.reset(form(request, response), operator);
            case "api/grant" -> accounts.grant(form(request, response), operator);
            case "api/block" -> accounts.block(form(request, response), operator);
            case "api/override" -> accounts.override(form(request, response), operator);
            case "api/lift" -> accounts.lift(form(request, response), operator);
            default -> throw new Rejection(404, "There is nothing at this path.");
        };
    }

    private JsonObject report(String path, HttpServletRequest request, HttpServletResponse response) throws Rejection {
        allow("GET", request, response);
        AdminQuery query = new AdminQuery(request);
        String node = request.getLocalAddr() + ":" + request.getLocalPort();
        return switch (path) {
            case "api/policies" -> reports.policies();
            case "api/store" -> reports.store();
            case "api/overrides" -> OverrideList.page(console.interventions(), query);
            case "api/fleet" ->
                trafficReports
                        .ofFleet(query.rows(LISTED_CALLERS, FleetFigures.MAX_CALLERS))
                        .put("node", node);
            default -> trafficReports.ofNode(node, query.rows(LISTED_CALLERS, FleetFigures.MAX_CALLERS));
        };
    }

    private String address(HttpServletRequest request) {
        return Objects.requireNonNullElse(callers.callerOf(request).ip(), "no address");
    }

    private static void allow(String method, HttpServletRequest request, HttpServletResponse response)
            throws Rejection {
        String given = request.getMethod();
        if (!given.equals(method) && !(method.equals("GET") && given.equals("HEAD"))) {
            response.setHeader("Allow", method);
            throw new Rejection(405, "Use " + method + " here.");
        }
    }

    /** The request, once it is known to be a small form. A key does not belong in a URL, which proxies log. */
    private static HttpServletRequest form(HttpServletRequest request, HttpServletResponse response)
            throws Rejection, IOException {
        allow("POST", request, response);
        String type = request.getContentType();
        if (request.getQueryString() != null) {
            throw new Rejection(400, "Send the fields in the body, not in the URL.");
        }
        if (type == null || !type.toLowerCase(Locale.ROOT).startsWith(FORM)) {
            throw new Rejection(415, "Send the fields as " + FORM + ".");
        }
        long length = request.getContentLengthLong();
        if (length < 0 || length > MAX_FORM_BYTES) {
            throw new Rejection(length < 0 ? 411 : 413, "Send a Content-Length of at most " + MAX_FORM_BYTES + ".");
        }
        request.setCharacterEncoding("UTF-8");
        try {
            request.getParameterMap();
        } catch (RuntimeException malformed) {
            // Each container throws a type of its own, and its message may quote a key.
            throw new Rejection(400, "The form is not well encoded.");
        }
        return request;
    }

    private static void send(String file, String type, HttpServletResponse response) throws IOException {
        try (InputStream in = AdminRouter.class.getResourceAsStream("page/" + file)) {
            byte[] body = Objects.requireNonNull(in, file).readAllBytes();
            response.setContentType(type + ";charset=utf-8");
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
        }
    }
}
