package dev.headgate.spring.internal.webflux;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.annotation.CallContext;
import dev.headgate.internal.annotation.CallScope;
import dev.headgate.internal.http.IpAddress;
import dev.headgate.servlet.internal.request.PathReadings;
import dev.headgate.servlet.internal.request.RequestCopy;
import dev.headgate.servlet.internal.request.SourceValues;
import dev.headgate.servlet.internal.response.ProblemJson;
import dev.headgate.servlet.internal.response.RateLimitStatus;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;

/**
 * One request to a WebFlux server: what its limited methods read, and the permits that they were granted.
 *
 * <p>A method closes its own permit. The exchange only tells it the response's status, unless it has been left to the
 * exchange. A permit that comes after the response has ended is not told.
 */
final class LimitedExchange {
    /** A loop over a limited method must not fill the heap. Calls past this many stay charged whatever the status. */
    private static final int MAX_PERMITS = 1_000;

    private final Limiter limiter;
    private final WebFluxRules rules;
    private final RequestOrigin origin;
    private final RateLimitStatus limitStatus = new RateLimitStatus();
    private final List<Permit> granted = new ArrayList<>();
    private final List<Permit> kept = new ArrayList<>();
    private boolean ended;

    LimitedExchange(Limiter limiter, WebFluxRules rules, RequestOrigin origin) {
        this.limiter = limiter;
        this.rules = rules;
        this.origin = origin;
    }

    ProblemJson problems() {
        return rules.problems();
    }

    /** The request as it now is, for a limited method. */
    CallContext context(ServerHttpRequest request, @Nullable Principal user, Map<String, Object> attributes) {
        String method = request.getMethod().name();
        String path = request.getPath().pathWithinApplication().value();
        List<List<String>> readings = PathReadings.ofRaw(path);
        IpAddress client = origin.client(request);
        RequestCopy copy = new RequestCopy(
                rules.settings(),
                method,
                SourceValues.path(PathReadings.normal(readings), rules.settings()),
                SourceValues.host(request.getURI().getHost()),
                client,
                user);
        request.getHeaders().forEach((name, lines) -> lines.forEach(line -> copy.addHeader(name, line)));
        request.getCookies().forEach((name, cookies) -> cookies.forEach(each -> copy.addCookie(name, each.getValue())));
        attributes.forEach(copy::addAttribute);
        copy.addQuery(request.getURI().getRawQuery());
        CallScope scope = new CallScope(limiter, copy, this::decided);
        scope.exempt(policy -> rules.exempts(policy, method, readings, client));
        scope.keepWith(this::keep);
        return CallContext.of(scope);
    }

    /** A refusal shows only if it becomes the response: the application may catch it and answer 200. */
    private synchronized void decided(Permit decision) {
        if (decision.granted() && !ended) {
            show(decision);
            if (granted.size() < MAX_PERMITS) {
                granted.add(decision);
            }
        }
    }

    private void keep(Permit permit) {
        synchronized (this) {
            if (!ended && kept.size() < MAX_PERMITS) {
                kept.add(permit);
                return;
            }
        }
        permit.close();
    }

    /** Makes a decision part of what the headers say. */
    synchronized void show(Permit decision) {
        limitStatus.add(decision);
    }

    synchronized void writeHeaders(ServerHttpResponse response) {
        rules.headers().write(new HeaderFields(response.getHeaders()), limitStatus);
    }

    /** Ends the exchange. A response that was never sent has no status, and so earns no refund and resets nothing. */
    void end(@Nullable Integer status) {
        synchronized (this) {
            ended = true;
        }
        if (status != null) {
            granted.forEach(permit -> tell(permit, status));
        }
        kept.forEach(Permit::close);
    }

    /** A slot is its method's to free, since the method's work may outlast the response. */
    private static void tell(Permit permit, int status) {
        if (permit.limits().stream().anyMatch(usage -> usage.limit().isConcurrent())) {
            CallScope.refundFor(permit, status);
        } else {
            permit.finish(status);
        }
    }
}
