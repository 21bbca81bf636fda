package dev.headgate.servlet;

import dev.headgate.Caller;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.internal.admin.ServletParameters;
import dev.headgate.servlet.internal.request.RequestCallers;
import dev.headgate.servlet.internal.response.JsonObject;
import dev.headgate.servlet.internal.response.Rejection;
import dev.headgate.servlet.internal.response.UsageJson;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells customers their own usage under the policies that you name, as JSON. It charges nothing.
 *
 * <p>The key and the plan are read from the request as the filter reads them, so put it behind the same authentication.
 * Nothing in the URL is read. A request that has none of a policy's keys is not shown the counter that it would fall
 * back on, and gets a 401 if that leaves nothing. Nobody is shown a {@code global} counter or a shadow policy.
 */
public final class UsageServlet extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final String POLICIES = "policies";

    private record Setup(Limiter limiter, List<String> policies, RequestCallers callers) {
        static Setup of(Limiter limiter, List<String> policies) {
            if (policies.isEmpty()) {
                throw new IllegalArgumentException("name the policies whose usage customers may read");
            }
            policies.forEach(limiter::policy);
            return new Setup(limiter, policies, new RequestCallers(limiter));
        }
    }

    private final boolean preset;
    private transient volatile @Nullable Setup setup;

    /**
     * A servlet for the limiter of the application's {@link RateLimitFilter}. The init parameter {@code policies} names
     * them, with commas between.
     */
    public UsageServlet() {
        this.preset = false;
    }

    /**
     * A servlet for these policies of this limiter.
     *
     * @throws IllegalArgumentException if there are none, or one is unknown
     */
    public UsageServlet(Limiter limiter, String... policies) {
        this.preset = true;
        this.setup = Setup.of(limiter, List.of(policies));
    }

    /**
     * Reads the init parameter, unless the constructor named the policies.
     *
     * @throws ServletException if it is missing or wrong, or there is no limiter
     */
    @Override
    public void init() throws ServletException {
        ServletParameters parameters = new ServletParameters(getServletConfig(), POLICIES);
        String names = parameters.get(POLICIES);
        if (preset && names != null) {
            throw parameters.fault("\"policies\" conflicts with the policies given to the constructor");
        }
        if (!preset) {
            try {
                setup = Setup.of(
                        parameters.limiter(null), names == null ? List.of() : List.of(names.split("\\s*,\\s*")));
            } catch (IllegalArgumentException e) {
                throw parameters.fault("in the init parameter \"policies\": " + e.getMessage());
            }
        }
    }

    /** Answers with the caller's limits, and what is used and left of each, or with 503 if an outage hides it. */
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Setup ready = Objects.requireNonNull(setup, "the servlet was not initialised");
        try {
            List<Usage> limits = usage(ready, new WithoutUrl(ready.callers.callerOf(request)));
            new JsonObject().put("limits", UsageJson.of(limits)).send(response, "application/json");
        } catch (Rejection rejection) {
            rejection.send(response);
        }
    }

    private static List<Usage> usage(Setup ready, Caller caller) throws Rejection {
        List<Usage> limits = new ArrayList<>();
        boolean known = false;
        for (Policy policy : ready.limiter.policies()) {
            if (ready.policies.contains(policy.name())) {
                Account account = Console.of(ready.limiter).account(policy.name(), caller);
                if (isOwn(account, policy)) {
                    known = true;
                    if (policy.mode() != Policy.Mode.SHADOW) {
                        limits.addAll(limitsOf(account));
                    }
                }
            }
        }
        if (!known) {
            throw new Rejection(401, "Send the credentials with which you call the API.");
        }
        return limits;
    }

    /** An empty list tells a customer that nothing limits them, so it must not also stand for "unknown". */
    private static List<Usage> limitsOf(Account account) throws Rejection {
        Account.Balance balance = account.balance();
        if (balance.estimate() && balance.limits().isEmpty() && balance.block().isEmpty()) {
            throw new Rejection(503, "Your usage cannot be read just now. Try again shortly.");
        }
        return Stream.concat(balance.limits().stream(), balance.block().stream())
                .toList();
    }

    private static boolean isOwn(Account account, Policy policy) {
        return !account.name().source().equals("global")
                && (!account.name().source().equals("ip")
                        || List.of(policy.key().split(" \\| ")).contains("ip"));
    }

    /** Anybody can write another's name in a URL or a body, or before a wrong password. */
    private record WithoutUrl(Caller request) implements Caller {
        @Override
        public @Nullable String ip() {
            return request.ip();
        }

        @Override
        public @Nullable String principal() {
            return request.principal();
        }

        @Override
        public @Nullable String header(String name) {
            return request.header(name);
        }

        @Override
        public @Nullable String cookieValue(String name) {
            return request.cookieValue(name);
        }

        @Override
        public @Nullable Object claimValue(String name) {
            return request.claimValue(name);
        }

        @Override
        public boolean holdsRole(String name) {
            return request.holdsRole(name);
        }

        @Override
        public @Nullable Object attribute(String name) {
            return request.attribute(name);
        }
    }
}
