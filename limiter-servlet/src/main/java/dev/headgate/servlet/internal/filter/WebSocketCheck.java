package dev.headgate.servlet.internal.filter;

import dev.headgate.Limit;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.annotation.RequestPermit;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.internal.request.FilterOrder;
import dev.headgate.servlet.internal.request.Notices;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns, once each, of the two ways in which a {@code concurrent} limit can fail to count WebSockets. */
final class WebSocketCheck {
    private static final Logger LOG = LoggerFactory.getLogger(RateLimitFilter.class);

    private final ServletContext application;

    /** The container's filter for handshakes, if it comes before ours. */
    private final @Nullable FilterRegistration earlier;

    WebSocketCheck(FilterConfig config) {
        this.application = config.getServletContext();
        this.earlier = FilterOrder.before(application, config.getFilterName()).stream()
                .<FilterRegistration>map(application::getFilterRegistration)
                .filter(Objects::nonNull)
                .filter(filter -> DownstreamFilters.WEBSOCKET_FILTER
                        .matcher(String.valueOf(filter.getClassName()))
                        .matches())
                .findFirst()
                .orElse(null);
    }

    /** At start-up, and after each reload. */
    void check(HttpRules rules) {
        if (earlier == null) {
            return;
        }
        List<String> policies = rules.limiter().policies().stream()
                .filter(policy -> !policy.match().isEmpty() && hasSlots(policy))
                .map(Policy::name)
                .toList();
        if (!policies.isEmpty() && Notices.isFirst(application, "websocket-filter-order")) {
            LOG.warn(
                    "The policies {} limit concurrent calls, but will not count the container's WebSocket endpoints: the"
                            + " filter {} comes first, and answers their handshakes. To count them, {}",
                    policies,
                    earlier.getName(),
                    cure(earlier));
        }
    }

    /** Jetty puts its filter before all others, unless the application has one of that name. The others put theirs last. */
    private static String cure(FilterRegistration filter) {
        return filter.getClassName().startsWith("org.eclipse.jetty.")
                ? "declare that filter yourself, with its class for its name, and map it to /* after the rate limit filter"
                : "declare the rate limit filter in web.xml, or map it with isMatchAfter set to false";
    }

    private static boolean hasSlots(Policy policy) {
        return Stream.concat(
                        Stream.of(policy.limits()),
                        policy.plans().values().stream().map(Plan::limits))
                .flatMap(limits -> limits.values().stream())
                .anyMatch(Limit::isConcurrent);
    }

    /** Just before the filter ends a request's permits. */
    static void checkEnd(HttpServletRequest request, HttpServletResponse response, RequestPermit permit) {
        if (response.getStatus() == HttpServletResponse.SC_SWITCHING_PROTOCOLS
                && !permit.wasKept()
                && permit.limits().stream().anyMatch(usage -> usage.limit().isConcurrent())
                && Notices.isFirst(request.getServletContext(), "websocket-slot")) {
            LOG.warn(
                    "A WebSocket handshake was answered with 101 and freed its concurrent slot, so open sockets are not"
                            + " limited. Call RateLimitFilter.keepPermit in the handshake, and close that permit when the socket closes");
        }
    }
}
