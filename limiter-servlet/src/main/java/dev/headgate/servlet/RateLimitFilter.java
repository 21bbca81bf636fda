package dev.headgate.servlet;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.RateLimited;
import dev.headgate.internal.annotation.CallScope;
import dev.headgate.servlet.internal.admin.ServletParameters;
import dev.headgate.servlet.internal.filter.RequestLimiter;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies the policies that match a request, and the {@link RateLimited} annotations of its servlet, all or nothing.
 * It adds the rate limit headers, and answers a refusal itself, also one that a woven method throws.
 *
 * <p>Map it to {@code /*} for every dispatcher type, with async support, after the filters for CORS and
 * authentication. Unless the constructor is given a {@link Limiter}, the filter makes one from its init parameters:
 *
 * <ul>
 *   <li>{@code config}: the rules file, as a file path, {@code /WEB-INF/...} or {@code classpath:...}. The default is
 *       {@code classpath:headgate.yaml} if there is one.
 *   <li>{@code limit} and {@code key}, in place of a file: one limit such as {@code 100/min} on every request, by
 *       {@code ip} unless the key says otherwise.
 *   <li>{@code refusal-writer}: the name of a {@link RefusalWriter} class.
 * </ul>
 *
 * <p>A request that waits for its turn is suspended, and goes on in an async dispatch. Where that cannot be done it
 * blocks. Two more init parameters govern this:
 *
 * <ul>
 *   <li>{@code suspend}: {@code auto}, the default, blocks if the dispatch could skip a filter that comes after this
 *       one. {@code always} is for an application whose filters are all mapped for it, and {@code never} always blocks.
 *   <li>{@code max-blocked}: how many threads may block at once, 32 by default. Further requests do not wait.
 * </ul>
 *
 * <p>To limit failed logins too, put a second filter with the same limiter in front of authentication, and set its init
 * parameter {@code before-authentication} to {@code true}. It applies the policies of that {@linkplain dev.headgate.Policy.Builder#stage stage},
 * and leaves the others to this one.
 */
public final class RateLimitFilter implements Filter {
    private final @Nullable Limiter given;
    private final @Nullable RefusalWriter givenWriter;
    private volatile @Nullable RequestLimiter requests;

    /** A filter that makes its limiter from its init parameters, and closes it when it is destroyed. */
    public RateLimitFilter() {
        this.given = null;
        this.givenWriter = null;
    }

    /** A filter that uses this limiter, which stays the caller's to close. */
    public RateLimitFilter(Limiter limiter) {
        this.given = Objects.requireNonNull(limiter, "limiter");
        this.givenWriter = null;
        this.requests = new RequestLimiter(limiter, null);
    }

    /** As {@link #RateLimitFilter(Limiter)}, with the application's own body for refusals. */
    public RateLimitFilter(Limiter limiter, RefusalWriter refusalWriter) {
        this.given = Objects.requireNonNull(limiter, "limiter");
        this.givenWriter = Objects.requireNonNull(refusalWriter, "refusalWriter");
        this.requests = new RequestLimiter(limiter, refusalWriter);
    }

    /**
     * The request's permit, or a granted one that does nothing if no policy applied. It covers the policies of all
     * filters and forwards. The filter {@linkplain Permit#finish finishes} it
     * with the status when the response ends.
     *
     * <p>The request object that the filter passed down the chain keeps its permit after the response has ended. Any
     * other, such as that of an {@code AsyncContext}, is the container's to reuse by then: ask before, and keep the
     * permit.
     */
    public static Permit permit(ServletRequest request) {
        return RequestLimiter.permitOf(request);
    }

    /**
     * Keeps the request's {@linkplain #permit permit} open past the response, so that a WebSocket holds its
     * {@code concurrent} slots for as long as it lasts. The application must close the permit.
     *
     * <p>When the response ends, the filter still applies {@code refund-on} and {@code count-only} to its status. If that
     * is 300 or more, or the request fails, the filter also closes the permit, so a failed handshake holds nothing.
     * Closing it again does no harm. Call this before the response ends.
     */
    public static Permit keepPermit(ServletRequest request) {
        return RequestLimiter.keep(RequestLimiter.permitOf(request));
    }

    /**
     * As {@link #keepPermit(ServletRequest)}, for the request that this thread is serving. It is for code that is not given
     * the request, such as {@code modifyHandshake} of a Jakarta WebSocket configurator. On a thread that is not inside the
     * filter, it logs a warning and returns a granted permit that does nothing.
     */
    public static Permit keepPermit() {
        return RequestLimiter.keep(CallScope.requestPermit());
    }

    /**
     * Reads the init parameters and the rules, and checks the annotations of the application's servlets.
     *
     * @throws ServletException if any of them cannot work, with a message that says why
     */
    @Override
    public void init(FilterConfig config) throws ServletException {
        try {
            RequestLimiter configured = RequestLimiter.configure(config, given, givenWriter);
            requests = configured;
            config.getServletContext().setAttribute(ServletParameters.LIMITER, configured.limiter());
        } catch (RuntimeException e) {
            throw new ServletException("The rate limit filter cannot start: " + e.getMessage(), e);
        }
    }

    /** Closes the limiter if this filter made it. */
    @Override
    public void destroy() {
        RequestLimiter started = requests;
        if (given == null && started != null) {
            started.limiter().close();
        }
    }

    /** Passes the request on if its limits allow, and answers it otherwise. */
    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request instanceof HttpServletRequest httpRequest && response instanceof HttpServletResponse httpResponse) {
            started().dispatch(httpRequest, httpResponse, chain);
        } else {
            chain.doFilter(request, response);
        }
    }

    private RequestLimiter started() throws ServletException {
        RequestLimiter started = requests;
        if (started == null) {
            throw new ServletException(
                    "The rate limit filter was not initialised; call init(), or pass a Limiter to its constructor");
        }
        return started;
    }
}
