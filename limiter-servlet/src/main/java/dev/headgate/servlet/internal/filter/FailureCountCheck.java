package dev.headgate.servlet.internal.filter;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Policy;
import dev.headgate.internal.model.Refunds;
import dev.headgate.servlet.RateLimitFilter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns, once for each policy, of a {@code count-only: 401} that comes too late to see the requests that fail. */
final class FailureCountCheck {
    private static final Logger LOG = LoggerFactory.getLogger(RateLimitFilter.class);

    private final Set<String> warned = ConcurrentHashMap.newKeySet();
    private final boolean hasEarlierStage;
    private final boolean hasOtherFilters;

    FailureCountCheck(FilterConfig config) {
        List<? extends FilterRegistration> others =
                config.getServletContext().getFilterRegistrations().values().stream()
                        .filter(filter -> !filter.getName().equals(config.getFilterName()))
                        .filter(filter -> !DownstreamFilters.WEBSOCKET_FILTER
                                .matcher(String.valueOf(filter.getClassName()))
                                .matches())
                        .toList();
        this.hasEarlierStage = others.stream()
                .map(filter -> filter.getInitParameter(InitParameters.BEFORE_AUTHENTICATION))
                .anyMatch(value -> value != null && Boolean.parseBoolean(value.strip()));
        this.hasOtherFilters = !others.isEmpty();
    }

    void check(HttpRules rules) {
        for (Policy policy : rules.limiter().policies()) {
            boolean early = HttpRules.isByAddress(policy);
            boolean mayBeLate = early
                    ? hasOtherFilters && !hasEarlierStage
                    : hasOtherFilters || policy.sources().contains("principal");
            if (mayBeLate && !policy.match().isEmpty() && countsFailures(policy) && warned.add(policy.name())) {
                LOG.warn(
                        "The policy {} counts 401s, but does not see a request that the container or an earlier filter rejects. Unless your own handler answers the 401, {}",
                        policy.name(),
                        (early ? "" : "key it by ip with no principal, attribute or resolver, and ")
                                + (hasEarlierStage
                                        ? "the filter before authentication will apply it"
                                        : "put a second filter in front of authentication, with before-authentication set to true"));
            }
        }
    }

    private static boolean countsFailures(Policy policy) {
        Refunds refunds = API.unwrap(policy).refunds();
        return refunds.countsOnly() && !refunds.test(HttpServletResponse.SC_UNAUTHORIZED);
    }
}
