package dev.headgate.servlet.internal.filter;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Caller;
import dev.headgate.Policy;
import dev.headgate.internal.annotation.AnnotatedLimits;
import dev.headgate.internal.annotation.RequiredCall;
import dev.headgate.internal.model.BodyUse;
import dev.headgate.internal.model.Source;
import dev.headgate.servlet.internal.request.PathReadings;
import dev.headgate.servlet.internal.request.RequestCaller;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one call of the policies and annotations that a dispatch has met, leaving out those that do not apply. */
final class DispatchCharges {
    private final Dispatch dispatch;
    private final HttpRules rules;
    private final RequestCaller caller;
    private final List<HttpRules.Match> matches;
    private final List<AnnotatedLimits> annotated;
    private final Replaced replaced;
    private Map<HttpRules.Match, Caller> snapshots = Map.of();
    private Caller seenByAnnotations;

    /** @param metEarlier the policies that an earlier dispatch has dealt with */
    record Dispatch(HttpRules rules, String method, List<List<String>> readings, List<String> metEarlier) {}

    DispatchCharges(
            Dispatch dispatch,
            RequestCaller caller,
            List<HttpRules.Match> matches,
            List<AnnotatedLimits> annotated,
            Replaced replaced) {
        this.dispatch = dispatch;
        this.rules = dispatch.rules();
        this.caller = caller;
        this.matches = matches;
        this.annotated = annotated;
        this.replaced = replaced;
        this.seenByAnnotations = caller;
    }

    /**
     * How much of the body is worth waiting for without a thread. A body that then proves too large cannot be given
     * back, so a policy that may not refuse it does not count, unless the length is known.
     */
    BodyUse bodyToWaitFor(HttpServletRequest request) {
        BodyUse use = BodyUse.NONE;
        for (int i = 0; rules.anyReadsBody() && i < matches.size(); i++) {
            use = use.and(bodyUse(matches.get(i).policy(), seenBy(matches.get(i)), request));
        }
        for (AnnotatedLimits limits : annotated) {
            for (Policy policy : limits.policies(rules.limiter())) {
                use = use.and(bodyUse(policy, caller, request));
            }
        }
        return use;
    }

    private BodyUse bodyUse(Policy policy, Caller seen, HttpServletRequest request) {
        BodyUse use = rules.console().bodyUse(policy);
        boolean counts = use != BodyUse.NONE
                && (policy.mode() == Policy.Mode.ENFORCE || request.getContentLengthLong() >= 0)
                && !isLeftOut(policy)
                && mayApply(policy, seen)
                && matches.stream()
                        .noneMatch(other -> other.policy().replaces().contains(policy.name())
                                && mayApply(other.policy(), seenBy(other)));
        return counts ? use : BodyUse.NONE;
    }

    private boolean mayApply(Policy policy, Caller seen) {
        return rules.console().applies(policy, seen, false);
    }

    /** The most that the matched policies could have the request wait for its turn. */
    Duration longestWait() {
        return matches.stream()
                .map(HttpRules.Match::policy)
                .flatMap(policy -> Stream.concat(
                        policy.queue().map(Policy.Queue::maxWait).stream(),
                        policy.slowDown().map(Policy.SlowDown::max).stream()))
                .reduce(Duration.ZERO, Duration::plus);
    }

    /**
     * Whether a success of this dispatch shows that the password of its key was checked. Another spelling of a path may lead to
     * another servlet, and another method to the login's page.
     */
    boolean canHaveCheckedPassword(HttpServletRequest request) {
        String method = dispatch.method();
        for (HttpRules.Match match : matches) {
            Policy policy = match.policy();
            if (API.unwrap(policy).lockouts().resetOn().isEmpty()) {
                continue;
            }
            boolean named = policy.match().stream().anyMatch(route -> route.startsWith(method + " "));
            boolean postsName = API.unwrap(policy).key().sources().anyMatch(Source::readsBody);
            if (!PathReadings.isNormal(request)
                    || (!named && (postsName ? !method.equals("POST") : method.equals("OPTIONS")))) {
                return false;
            }
        }
        return true;
    }

    /** Reads all but the body now, so that {@link #call} can follow on another thread. */
    void leaveThread() {
        Map<HttpRules.Match, Caller> taken = new HashMap<>();
        matches.forEach(match -> taken.put(match, rules.console().snapshot(List.of(match.policy()), seenBy(match))));
        snapshots = taken;
        seenByAnnotations = rules.console()
                .snapshot(
                        annotated.stream()
                                .flatMap(limits -> limits.policies(rules.limiter()).stream())
                                .toList(),
                        caller);
    }

    /** The call that must be granted before the dispatch goes on, or null if there is nothing to pay. */
    @Nullable
    RequiredCall call() {
        if (rules.anyReplaces()) {
            applyReplaces();
        }
        RequiredCall call = null;
        // Most readings of a path agree, and a call has room for only so many parts.
        Set<List<Object>> charged = dispatch.readings().size() == 1 ? null : new HashSet<>();
        for (HttpRules.Match match : matches) {
            Policy policy = match.policy();
            Caller seen = seenBy(match);
            if (replaced.contains(policy)) {
                call = RequiredCall.join(call, RequiredCall.toBlocksOf(policy, seen, rules.limiter()));
            } else if ((!policy.replaces().isEmpty() || rules.console().applies(policy, seen, true))
                    && (charged == null || charged.add(List.of(policy, match.variables(), pathIfRead(match))))) {
                call = RequiredCall.join(call, RequiredCall.to(policy, seen));
            }
        }
        for (AnnotatedLimits limits : annotated) {
            call = RequiredCall.join(call, limits.call(rules.limiter(), seenByAnnotations, this::isLeftOut));
            for (Policy policy : rules.anyReplaces() ? limits.policies(rules.limiter()) : List.<Policy>of()) {
                if (replaced.contains(policy) && !isExempt(policy)) {
                    call = RequiredCall.join(call, RequiredCall.toBlocksOf(policy, seenByAnnotations, rules.limiter()));
                }
            }
        }
        return call;
    }

    private boolean isLeftOut(Policy policy) {
        return dispatch.metEarlier().contains(policy.name()) || replaced.contains(policy) || isExempt(policy);
    }

    private boolean isExempt(Policy policy) {
        return rules.exempts(policy, dispatch.method(), dispatch.readings(), caller);
    }

    /**
     * Asks the conditions of the policies that replace others, and leaves their matches only where those hold. One that
     * applies under some readings alone replaces nothing, or an odd spelling of a path would buy its looser limit.
     */
    private void applyReplaces() {
        matches.removeIf(match ->
                !match.policy().replaces().isEmpty() && !rules.console().applies(match.policy(), seenBy(match), true));
        for (HttpRules.Match match : matches) {
            Policy policy = match.policy();
            if (!policy.replaces().isEmpty()
                    && policy.mode() == Policy.Mode.ENFORCE
                    && matches.stream()
                                    .filter(other -> other.policy().equals(policy))
                                    .count()
                            == dispatch.readings().size()) {
                replaced.by(policy);
            }
        }
    }

    private Caller seenBy(HttpRules.Match match) {
        Caller snapshot = snapshots.isEmpty() ? null : snapshots.get(match);
        return snapshot != null
                ? snapshot
                : caller.seeing(match.variables(), dispatch.readings().size() == 1 ? null : match.path());
    }

    private List<String> pathIfRead(HttpRules.Match match) {
        boolean read = rules.console().reads(match.policy()).stream()
                .anyMatch(source -> source.kind() == Source.Kind.REQUEST_PATH);
        return read ? match.path() : List.of();
    }
}
