package dev.headgate.servlet.internal.filter;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.RateLimitExceededException;
import dev.headgate.internal.annotation.CallScope;
import dev.headgate.internal.annotation.RequestPermit;
import dev.headgate.internal.annotation.RequiredCall;
import dev.headgate.internal.model.BodyUse;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.RefusalWriter;
import dev.headgate.servlet.internal.body.RequestBody;
import dev.headgate.servlet.internal.body.Upload;
import dev.headgate.servlet.internal.response.FilterResponses;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The work of one filter: leads each dispatch of a request through its charges, its wait and its answer. */
public final class RequestLimiter {
    private static final Logger LOG = LoggerFactory.getLogger(RateLimitFilter.class);
    private static final AtomicBoolean WARNED_OF_NO_FILTER = new AtomicBoolean();
    private static final AtomicBoolean WARNED_OF_NO_REQUEST = new AtomicBoolean();

    private @Nullable FailureCountCheck failureCounts;
    private @Nullable WebSocketCheck webSockets;
    private final ServletAnnotations annotations = new ServletAnnotations();
    private final WaitStrategy waiting;
    private volatile HttpRules latest;

    /** A field, since the limiter holds it only weakly. */
    private final Consumer<List<Policy>> rulesCheck;

    /** With the defaults, for a filter that has not read its init parameters. */
    public RequestLimiter(Limiter limiter, @Nullable RefusalWriter writer) {
        this(
                new HttpRules(limiter, writer),
                new WaitStrategy(WaitStrategy.Suspend.AUTO, WaitStrategy.DEFAULT_MAX_BLOCKED));
    }

    private RequestLimiter(HttpRules rules, WaitStrategy waiting) {
        this.latest = rules;
        this.rulesCheck = rules::check;
        this.waiting = waiting;
    }

    /** As the init parameters say. If this throws, a limiter that it made has been closed. */
    public static RequestLimiter configure(
            FilterConfig config, @Nullable Limiter given, @Nullable RefusalWriter givenWriter) {
        InitParameters parameters = new InitParameters(config);
        WaitStrategy waiting = parameters.waiting();
        RefusalWriter writer = parameters.refusalWriter(givenWriter);
        Limiter limiter = parameters.limiter(given);
        try {
            RequestLimiter requests =
                    new RequestLimiter(new HttpRules(limiter, writer, parameters.beforeAuthentication()), waiting);
            requests.annotations.check(config.getServletContext(), limiter);
            requests.rulesCheck.accept(limiter.policies());
            Console.of(limiter).checkReloads(requests.rulesCheck);
            if (!parameters.beforeAuthentication()) {
                requests.failureCounts = new FailureCountCheck(config);
                requests.failureCounts.check(requests.latest);
                requests.webSockets = new WebSocketCheck(config);
                requests.webSockets.check(requests.latest);
            }
            requests.latest.clients().check(config.getServletContext());
            return requests;
        } catch (RuntimeException e) {
            if (given == null) {
                limiter.close();
            }
            throw e;
        }
    }

    public Limiter limiter() {
        return latest.limiter();
    }

    /** The request's permit, or one that does nothing if no policy applied. */
    public static Permit permitOf(ServletRequest request) {
        Permit held = AdmittedRequest.permitOf(request);
        if (held != null) {
            return held;
        }
        Admission admission = Admission.of(request);
        if (admission == null && WARNED_OF_NO_FILTER.compareAndSet(false, true)) {
            LOG.warn(
                    "RateLimitFilter.permit was given a request that the filter has not seen, so settling it does nothing. Map the filter in front of this code, and take the permit before the response ends");
        }
        return admission == null ? Permit.unlimited() : admission.permit();
    }

    /** Leaves a request's permit to the application. Null stands for a thread that serves no request. */
    public static Permit keep(@Nullable Permit permit) {
        if (permit == null && WARNED_OF_NO_REQUEST.compareAndSet(false, true)) {
            LOG.warn(
                    "RateLimitFilter.keepPermit was called on a thread that is not inside the filter, so it keeps nothing."
                            + " Map the filter in front of this code and of the container's WebSocket filter, or pass the request");
        }
        return permit instanceof RequestPermit request ? request.keep() : Permit.unlimited();
    }

    /** Answers for one of the limiter's exceptions, and leaves an async response open. False if no filter saw the request. */
    public static boolean writeFor(RuntimeException thrown, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        Admission admission = Admission.of(request);
        if (admission != null) {
            admission.responses().writeFor(thrown, request, response, admission);
        }
        return admission != null;
    }

    /** Passes the request on if its limits allow, and answers it otherwise. */
    public void dispatch(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        HttpRules rules = rules();
        if (failureCounts != null) {
            failureCounts.watch(request, rules);
        }
        Admission admission = Admission.enter(request, response, rules);
        boolean threw = true;
        try {
            RequestCharges charges = admission.charges();
            DispatchCharges due = charges.due(request, rules, annotations);
            if (due == null || admit(due, request, response, admission, rules)) {
                charges.scope().paidWith(admission.permit());
                RequestBody body = admission.body();
                body.keepFor(request, rules.settings(), rules.laterBodyUse());
                HttpServletRequest whole = body.passOn(request, response);
                try (CallScope.Entry entry = charges.scope().enter()) {
                    admission.passOn(whole, response, chain);
                } finally {
                    body.returned();
                }
                FilterResponses.afterChain(request, response, admission);
            }
            threw = false;
        } catch (IOException | ServletException | RuntimeException e) {
            if (response.isCommitted() || !rules.responses().answer(e, request, response, admission)) {
                throw e;
            }
            threw = false;
        } finally {
            admission.leave(request, threw);
        }
    }

    /** Whether the request goes on in this dispatch. If not, it has been refused or suspended. */
    private boolean admit(
            DispatchCharges charges,
            HttpServletRequest request,
            HttpServletResponse response,
            Admission admission,
            HttpRules rules)
            throws IOException {
        if (rules.anyResets() && !charges.canHaveCheckedPassword(request)) {
            admission.doubtLogin();
        }
        BodyUse use = charges.bodyToWaitFor(request);
        Upload upload = use == BodyUse.NONE ? null : admission.body().stillComing(request, rules.settings(), use);
        if (upload != null && waiting.canSuspendForBody(request, response)) {
            charges.leaveThread();
            new Suspension(request, response, admission, rules, waiting).awaitBody(upload, charges);
            return false;
        }
        RequiredCall due = charges.call();
        if (due == null) {
            return true;
        }
        Permit permit;
        if (!due.mayWait()) {
            permit = rules.limiter().tryAcquire(due.call());
        } else if (waiting.canSuspend(request, response)) {
            CompletableFuture<Permit> turn = due.acquireAsync(rules.limiter());
            if (!turn.isDone()) {
                new Suspension(request, response, admission, rules, waiting).awaitTurn(turn);
                return false;
            }
            permit = turn.join();
        } else {
            permit = waiting.block(due, rules.limiter());
        }
        if (admission.add(permit, rules).granted()) {
            return true;
        }
        if (response.isCommitted()) {
            throw new RateLimitExceededException(permit);
        }
        rules.responses().refuse(request, response, admission, permit);
        return false;
    }

    private HttpRules rules() {
        HttpRules rules = latest;
        if (rules.isStale()) {
            rules = rules.reread();
            latest = rules;
            if (failureCounts != null) {
                failureCounts.check(rules);
            }
            if (webSockets != null) {
                webSockets.check(rules);
            }
        }
        return rules;
    }
}
