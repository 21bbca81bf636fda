package dev.headgate.spring.internal.webflux;

import dev.headgate.HttpSettings;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.internal.http.Exemptions;
import dev.headgate.internal.http.IpAddress;
import dev.headgate.servlet.internal.request.ProxyChain;
import dev.headgate.servlet.internal.response.ProblemJson;
import dev.headgate.servlet.internal.response.RateLimitHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One version of a limiter's HTTP settings and exemptions, parsed. */
final class WebFluxRules {
    private final HttpSettings settings;
    private final List<Policy> policies;
    private final ProxyChain proxies;
    private final RateLimitHeaders headers;
    private final ProblemJson problems;
    private final Exemptions exempt;
    private final Map<String, Exemptions> exemptByPolicy = new HashMap<>();

    WebFluxRules(Limiter limiter) {
        this.settings = limiter.http();
        this.policies = limiter.policies();
        this.proxies = new ProxyChain(settings);
        this.headers = new RateLimitHeaders(settings);
        this.problems = new ProblemJson(settings);
        boolean ignoreCase = settings.pathCase() == HttpSettings.PathCase.IGNORE;
        this.exempt = Exemptions.parse(settings.exempt(), ignoreCase);
        policies.forEach(policy -> exemptByPolicy.put(policy.name(), Exemptions.parse(policy.exempt(), ignoreCase)));
    }

    @SuppressWarnings("ReferenceEquality") // A reload makes new instances.
    boolean isOf(Limiter limiter) {
        return settings == limiter.http() && policies == limiter.policies();
    }

    HttpSettings settings() {
        return settings;
    }

    ProxyChain proxies() {
        return proxies;
    }

    RateLimitHeaders headers() {
        return headers;
    }

    ProblemJson problems() {
        return problems;
    }

    boolean exempts(Policy policy, String method, List<List<String>> readings, @Nullable IpAddress client) {
        Exemptions own = exemptByPolicy.get(policy.name());
        return exempt.covers(method, readings, client) || (own != null && own.covers(method, readings, client));
    }
}
