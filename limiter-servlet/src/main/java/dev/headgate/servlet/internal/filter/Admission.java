package dev.headgate.servlet.internal.filter;

import static java.util.Objects.requireNonNull;

import dev.headgate.Permit;
import dev.headgate.internal.annotation.CallScope;
import dev.headgate.internal.annotation.RequestPermit;
import dev.headgate.servlet.internal.body.RequestBody;
import dev.headgate.servlet.internal.response.FilterResponses;
import dev.headgate.servlet.internal.response.LimitedResponse;
import dev.headgate.servlet.internal.response.RateLimitStatus;
import dev.headgate.servlet.internal.response.ServletFields;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One request's permits, from its first dispatch to the end of its response.
 *
 * <p>Each permit is ended exactly once: when the outermost dispatch leaves with no async cycle open, else when the
 * container reports completion, which it also does after a timeout, an error or a lost client. Of a request that succeeds, those
 * that the application keeps are only given the status. A permit leaves the open
 * list before it is ended. All filters that a request passes share its admission.
 *
 * <p>A permit ends with the status that the client was sent. A failure is a 500 only while it can still become one, or
 * a client could read a stream, hang up just before its end and be refunded.
 */
final class Admission implements AsyncListener, LimitedResponse {
    /** Applications that dispatch to one another each have their own copy of this class, and their own attribute. */
    private static final String ATTRIBUTE =
            Admission.class.getName() + "@" + Integer.toHexString(System.identityHashCode(Admission.class));

    /** A loop over a woven method must not fill the heap. Calls past this many stay charged whatever the status. */
    private static final int MAX_OPEN = 1_000;

    private static final int UNKNOWN = 0;

    private final HttpServletResponse response;
    private final List<Permit> open = new ArrayList<>(1);
    private @Nullable List<Permit> ownedByMethods;
    private final RateLimitStatus limitStatus = new RateLimitStatus();
    private final RequestPermit permit = new RequestPermit();
    private final RequestBody body = new RequestBody();
    private volatile Permit advance = Permit.unlimited();
    private HttpRules rules;
    private RequestCharges newest;
    private RequestCharges current;
    private int depth;
    private boolean passedOn;
    private boolean listening;
    private @Nullable Suspension suspension;
    private @Nullable RequestCharges suspender;
    private @Nullable Suspension resumed;
    private volatile boolean failed;
    private volatile boolean erred;
    private volatile boolean doubtful;
    private volatile int sentStatus = UNKNOWN;

    private Admission(HttpServletRequest request, HttpServletResponse response, HttpRules rules) {
        this.response = response;
        this.rules = rules;
        this.newest = new RequestCharges(request, body, rules, this::addWoven, null);
        this.current = newest;
        newest.scope().keepWith(this::keep);
    }

    static @Nullable Admission of(ServletRequest request) {
        return (Admission) request.getAttribute(ATTRIBUTE);
    }

    /** Begins a dispatch. {@link #leave} must follow. */
    static Admission enter(HttpServletRequest request, HttpServletResponse response, HttpRules rules) {
        Admission admission = of(request);
        if (admission == null) {
            admission = new Admission(request, response, rules);
            request.setAttribute(ATTRIBUTE, admission);
        } else {
            admission.reenter(request, rules);
        }
        admission.depth++;
        admission.body.enter();
        return admission;
    }

    private void reenter(HttpServletRequest request, HttpRules rules) {
        RequestCharges known = newest.owedTo(rules.limiter());
        if (known == null) {
            newest = new RequestCharges(request, body, rules, this::addWoven, newest);
            newest.scope().keepWith(this::keep);
            this.rules = rules;
        }
        current = known == null ? newest : known;
        if (suspension != null && suspension.isDispatched() && current == suspender) {
            suspension.resume(request);
            resumed = suspension;
        }
        if (request.getDispatcherType() == DispatcherType.ERROR) {
            writeHeaders(response);
        }
    }

    /** What the request owes the limiter of the filter that entered last. */
    RequestCharges charges() {
        return current;
    }

    /** Notes that the request may be answered with no look at its password. */
    void doubtLogin() {
        doubtful = true;
    }

    RequestBody body() {
        return body;
    }

    FilterResponses responses() {
        return rules.responses();
    }

    Permit permit() {
        return permit;
    }

    @Override
    public boolean wasPassedOn() {
        return passedOn;
    }

    /** Notes that the filter that entered last has suspended the request. */
    void suspended(Suspension latest, AsyncContext async) {
        suspension = latest;
        suspender = current;
        // Its turn may come before this dispatch leaves, and a request that is dispatched no longer says it is async.
        if (!listening) {
            async.addListener(this);
            listening = true;
        }
    }

    /** Takes over a decision of the filter's, and returns it. A refusal gives back a charge from before authentication. */
    Permit add(Permit decision, HttpRules decidedBy) {
        if (!decision.granted()) {
            advance.refund();
            permit.giveEstimatesBack();
        }
        advance = decision.granted() && decidedBy.isBeforeAuthentication() ? decision : Permit.unlimited();
        if (decision.granted()) {
            synchronized (open) {
                open.add(decision);
            }
            permit.add(decision);
            show(decision, response);
        }
        return decision;
    }

    /**
     * A woven method's refusal shows only if it reaches the filter: the application may catch it and answer 200. A
     * permit with a slot is the aspect's alone to close, since the method's work may outlast the response.
     */
    private void addWoven(Permit decision) {
        if (!decision.granted()) {
            return;
        }
        boolean hasSlot =
                decision.limits().stream().anyMatch(usage -> usage.limit().isConcurrent());
        synchronized (open) {
            if (hasSlot && ownedByMethods == null) {
                ownedByMethods = new ArrayList<>();
            }
            List<Permit> permits = hasSlot ? requireNonNull(ownedByMethods) : open;
            if (permits.size() < MAX_OPEN) {
                permits.add(decision);
            }
        }
        show(decision, response);
    }

    /** Takes over the permit of a handler, which may be among the open ones already. */
    private void keep(Permit decision) {
        synchronized (open) {
            if (open.contains(decision)) {
                return;
            }
            if (open.size() < MAX_OPEN) {
                open.add(decision);
                return;
            }
        }
        decision.close();
    }

    @Override
    public void show(Permit decision, HttpServletResponse target) {
        limitStatus.add(decision);
        writeHeaders(target);
    }

    void writeHeaders(HttpServletResponse target) {
        if (!target.isCommitted()) {
            rules.headers().write(new ServletFields(target), limitStatus);
        }
    }

    /** Runs the rest of the chain. A request that nothing has limited goes on as it came. */
    void passOn(HttpServletRequest request, HttpServletResponse target, FilterChain chain)
            throws IOException, ServletException {
        passedOn = true;
        if (resumed != null) {
            try (ResumedRequest asItCame = resumed.asBeforeTheWait(request)) {
                resumed = null;
                chain.doFilter(new AdmittedRequest(asItCame, this::permit), new KeepingHeaders(target));
            }
        } else if (open.isEmpty()) {
            chain.doFilter(request, target);
        } else {
            chain.doFilter(new AdmittedRequest(request, this::permit), new KeepingHeaders(target));
        }
    }

    /** Ends a dispatch, and with the outermost one the request, unless it goes on asynchronously. */
    void leave(HttpServletRequest request, boolean threw) {
        if (threw) {
            failed |= depth == 1;
            noteSentStatus();
        }
        resumed = null;
        if (--depth > 0 || listening || (open.isEmpty() && ownedByMethods == null)) {
            return;
        }
        try {
            if (request.isAsyncStarted()) {
                request.getAsyncContext().addListener(this);
                listening = true;
            }
        } finally {
            if (!listening) {
                WebSocketCheck.checkEnd(request, response, permit);
                end(threw ? HttpServletResponse.SC_INTERNAL_SERVER_ERROR : response.getStatus());
            }
        }
    }

    @Override
    public void answered() {
        end(response.getStatus());
    }

    /** A container may change the status after a failure, even though the client has long had it. */
    private void noteSentStatus() {
        if (sentStatus == UNKNOWN && response.isCommitted()) {
            sentStatus = response.getStatus();
        }
    }

    private void end(int latestStatus) {
        int status = sentStatus == UNKNOWN ? latestStatus : sentStatus;
        List<Permit> ending;
        List<Permit> running;
        synchronized (open) {
            running = ownedByMethods == null ? List.of() : ownedByMethods;
            ownedByMethods = null;
            ending = List.copyOf(open);
            open.clear();
        }
        permit.checkEnd(status);
        if (doubtful || failed || erred || (suspension != null && !suspension.wasGranted())) {
            Stream.concat(running.stream(), ending.stream()).forEach(CallScope::doubtLogin);
        }
        running.forEach(each -> CallScope.refundFor(each, status));
        boolean succeeded = status < HttpServletResponse.SC_MULTIPLE_CHOICES && !failed && !erred;
        for (Permit each : ending) {
            if (succeeded && permit.keeps(each)) {
                CallScope.refundFor(each, status);
            } else {
                each.finish(status);
            }
        }
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this);
    }

    @Override
    public void onComplete(AsyncEvent event) {
        end(response.getStatus());
    }

    /** The application may still answer, or go on. Completion follows either way. */
    @Override
    public void onTimeout(AsyncEvent event) {
        noteSentStatus();
    }

    /** As for a timeout, except that Tomcat 10.1 never completes a request that threw after it had gone async. */
    @Override
    public void onError(AsyncEvent event) {
        erred = true;
        noteSentStatus();
        if (failed) {
            end(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
        }
    }

    private final class KeepingHeaders extends HttpServletResponseWrapper {
        KeepingHeaders(HttpServletResponse response) {
            super(response);
        }

        @Override
        public void reset() {
            super.reset();
            writeHeaders(this);
        }
    }
}
