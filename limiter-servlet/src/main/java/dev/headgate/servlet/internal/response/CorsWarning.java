package dev.headgate.servlet.internal.response;

import dev.headgate.servlet.internal.request.Notices;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says once that a browser will keep a refusal from the script that asked. */
final class CorsWarning {
    private static final Logger LOG = LoggerFactory.getLogger(CorsWarning.class);

    private CorsWarning() {}

    static void check(HttpServletRequest request, HttpServletResponse refusal) {
        if (isFromAScriptOfAnotherOrigin(request)
                && !refusal.containsHeader("Access-Control-Allow-Origin")
                && Notices.isFirst(request.getServletContext(), "cors")) {
            LOG.warn("A browser's cross-origin request was refused with no Access-Control-Allow-Origin header, so its"
                    + " script sees a network error in place of the status and Retry-After. If that origin is one that"
                    + " you allow, put your CORS filter before the rate limit filter. In Spring Boot, register a"
                    + " CorsFilter with an order below -101: @CrossOrigin and Spring Security's cors() come too late.");
        }
    }

    /** Browsers send Origin with a POST to the page's own origin too, and Sec-Fetch headers only to secure origins. */
    private static boolean isFromAScriptOfAnotherOrigin(HttpServletRequest request) {
        String origin = request.getHeader("Origin");
        if (origin == null) {
            return false;
        }
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return site.matches("cross-site|same-site") && "cors".equals(request.getHeader("Sec-Fetch-Mode"));
        }
        return !isAt(origin, request.getHeader("Host")) && !isAt(origin, request.getHeader("X-Forwarded-Host"));
    }

    private static boolean isAt(String origin, @Nullable String host) {
        return host != null
                && (origin.equalsIgnoreCase("http://" + host) || origin.equalsIgnoreCase("https://" + host));
    }
}
