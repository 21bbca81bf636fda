package dev.headgate.servlet.internal.filter;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.internal.annotation.AnnotatedLimits;
import dev.headgate.internal.annotation.CallScope;
import dev.headgate.internal.annotation.RequiredCall;
import dev.headgate.internal.model.Source;
import dev.headgate.servlet.internal.request.PathReadings;
import dev.headgate.servlet.internal.request.RequestCaller;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one request owes one limiter.
 *
 * <p>A request meets each policy and each servlet once, on the first dispatch that leads to it, and is then either
 * charged or exempt for good. A forward or an async dispatch can lead to more of them, or a rewritten path would go
 * unlimited. An include or an error page never does: it is part of an answer that is already under way.
 *
 * <p>Dispatches of a request never overlap, and the container orders them, so this needs no lock.
 */
final class RequestCharges {
    private final Limiter limiter;
    private final RequestCaller caller;
    private final CallScope scope;
    private final @Nullable RequestCharges outer;
    private final List<String> metPolicies = new ArrayList<>(2);
    private final List<ServletAnnotations.Handler> metHandlers;
    private volatile Set<String> replaced = Set.of();
    private boolean dispatched;
    private boolean exempt;

    private record Dispatch(
            HttpRules rules, String method, List<List<String>> readings, boolean preflight, List<String> metEarlier) {}

    /** If another filter with another limiter saw the request first, its charges are {@code outer}. */
    RequestCharges(
            HttpServletRequest request,
            HttpRules rules,
            Consumer<Permit> wovenPermits,
            @Nullable RequestCharges outer) {
        this.limiter = rules.limiter();
        this.caller = rules.callerOf(request);
        this.scope = new CallScope(limiter, caller, wovenPermits);
        this.outer = outer;
        this.metHandlers = outer == null ? new ArrayList<>() : outer.metHandlers;
        metHandlers.forEach(this::coverWoven);
    }

    /** These or the outer charges, whichever are owed to this limiter. */
    @Nullable
    RequestCharges owedTo(Limiter wanted) {
        return limiter == wanted ? this : outer == null ? null : outer.owedTo(wanted);
    }

    CallScope scope() {
        return scope;
    }

    /** The call that this dispatch must be granted before it goes on, or null if there is nothing to pay. */
    @Nullable
    RequiredCall due(HttpServletRequest request, HttpRules rules, ServletAnnotations annotations) {
        caller.follow(request);
        DispatcherType type = request.getDispatcherType();
        if (exempt || type == DispatcherType.INCLUDE || type == DispatcherType.ERROR) {
            return null;
        }
        String method = request.getMethod();
        List<List<String>> readings = PathReadings.of(request);
        boolean first = !dispatched;
        dispatched = true;
        if (rules.exempts(method, readings, caller)) {
            if (first) {
                exempt = true;
                scope.exempt(policy -> true);
            }
            return null;
        }
        if (first) {
            scope.exempt(policy -> replaced.contains(policy.name()) || rules.exempts(policy, method, readings, caller));
        }
        Dispatch dispatch =
                new Dispatch(rules, method, readings, isPreflight(request, method), List.copyOf(metPolicies));
        RequiredCall call = dueToRoutes(dispatch);
        ServletAnnotations.Handler handler =
                rules.isBeforeAuthentication() ? null : annotations.handler(request, method);
        return handler == null ? call : RequiredCall.join(call, dueToServlet(dispatch, handler));
    }

    private @Nullable RequiredCall dueToRoutes(Dispatch dispatch) {
        List<HttpRules.Match> matches = meet(dispatch);
        if (dispatch.rules().anyReplaces()) {
            applyReplaces(dispatch, matches);
        }
        RequiredCall call = null;
        // Most readings of a path agree, and a call has room for only so many parts.
        Set<List<Object>> charged = dispatch.readings().size() == 1 ? null : new HashSet<>();
        for (HttpRules.Match match : matches) {
            Policy policy = match.policy();
            RequestCaller seen = seenBy(match, dispatch);
            if (!replaced.contains(policy.name())
                    && (!policy.replaces().isEmpty() || applies(policy, seen, dispatch))
                    && (charged == null
                            || charged.add(List.of(policy, match.variables(), pathIfRead(policy, seen, dispatch))))) {
                call = RequiredCall.join(call, RequiredCall.to(policy, seen));
            }
        }
        return call;
    }

    /** The matches of the policies that this dispatch is the first to meet, less those that exempt the request. */
    private List<HttpRules.Match> meet(Dispatch dispatch) {
        List<HttpRules.Match> matches =
                dispatch.rules().matches(dispatch.method(), dispatch.readings(), dispatch.preflight());
        matches.removeIf(match -> dispatch.metEarlier().contains(match.policy().name()));
        for (HttpRules.Match match : matches) {
            String policy = match.policy().name();
            if (!metPolicies.contains(policy)) {
                metPolicies.add(policy);
                scope.paid(policy);
            }
        }
        matches.removeIf(
                match -> dispatch.rules().exempts(match.policy(), dispatch.method(), List.of(match.path()), caller));
        return matches;
    }

    /**
     * Asks the conditions of the policies that replace others, and leaves their matches only where those hold. One that
     * applies under some readings alone replaces nothing, or an odd spelling of a path would buy its looser limit.
     */
    private void applyReplaces(Dispatch dispatch, List<HttpRules.Match> matches) {
        matches.removeIf(match ->
                !match.policy().replaces().isEmpty() && !applies(match.policy(), seenBy(match, dispatch), dispatch));
        for (HttpRules.Match match : matches) {
            Policy policy = match.policy();
            if (!policy.replaces().isEmpty()
                    && policy.mode() == Policy.Mode.ENFORCE
                    && matches.stream()
                                    .filter(other -> other.policy().equals(policy))
                                    .count()
                            == dispatch.readings().size()) {
                Set<String> more = new HashSet<>(replaced);
                more.addAll(policy.replaces());
                replaced = more;
            }
        }
    }

    private RequestCaller seenBy(HttpRules.Match match, Dispatch dispatch) {
        return caller.seeing(match.variables(), dispatch.readings().size() == 1 ? null : match.path());
    }

    private static boolean applies(Policy policy, RequestCaller seen, Dispatch dispatch) {
        return dispatch.rules().console().applies(policy, seen, true);
    }

    private static String pathIfRead(Policy policy, RequestCaller seen, Dispatch dispatch) {
        boolean read = dispatch.rules().console().reads(policy).stream()
                .anyMatch(source -> source.kind() == Source.Kind.REQUEST_PATH);
        return read ? seen.httpPath() : "";
    }

    private @Nullable RequiredCall dueToServlet(Dispatch dispatch, ServletAnnotations.Handler handler) {
        if (metHandlers.stream().anyMatch(handler::isSameServlet)) {
            return null;
        }
        metHandlers.add(handler);
        coverWoven(handler);
        RequiredCall call = null;
        for (AnnotatedLimits limits : dispatch.preflight() ? handler.onPreflight() : handler.charged()) {
            call = RequiredCall.join(call, limits.call(limiter, caller, policy -> {
                metPolicies.add(policy.name());
                return dispatch.metEarlier().contains(policy.name())
                        || replaced.contains(policy.name())
                        || dispatch.rules().exempts(policy, dispatch.method(), dispatch.readings(), caller);
            }));
        }
        return call;
    }

    private void coverWoven(ServletAnnotations.Handler handler) {
        handler.all().forEach(scope::paid);
    }

    private static boolean isPreflight(HttpServletRequest request, String method) {
        return method.equals("OPTIONS")
                && request.getHeader("Origin") != null
                && request.getHeader("Access-Control-Request-Method") != null;
    }
}
