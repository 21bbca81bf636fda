package dev.headgate.servlet.internal.filter;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A request that has waited, as it would look had it not. It stands aside in any further dispatch, since some containers
 * put their wrappers beneath the application's.
 */
final class ResumedRequest extends HttpServletRequestWrapper implements AutoCloseable {
    private final HttpServletRequest suspended;
    private final @Nullable String query;
    private final DispatcherType type;
    private volatile boolean dispatching = true;

    ResumedRequest(HttpServletRequest request, HttpServletRequest suspended, DispatcherType type) {
        super(request);
        this.suspended = suspended;
        this.query = request.getQueryString();
        this.type = type;
    }

    /** Frameworks take an async dispatch for a request that they have seen before, and leave out their checks. */
    @Override
    public DispatcherType getDispatcherType() {
        DispatcherType real = super.getDispatcherType();
        return dispatching && real == DispatcherType.ASYNC ? type : real;
    }

    @Override
    public String @Nullable [] getParameterValues(String name) {
        return parameters().getParameterValues(name);
    }

    @Override
    public Map<String, String[]> getParameterMap() {
        return parameters().getParameterMap();
    }

    /** Jetty adds the query of an async dispatch to the parameters, and so has each value twice. */
    private ServletRequest parameters() {
        boolean same = super.getDispatcherType() == DispatcherType.ASYNC && Objects.equals(query, getQueryString());
        return same ? suspended : getRequest();
    }

    /** Notes that the dispatch which resumed the request has returned. */
    @Override
    public void close() {
        dispatching = false;
    }
}
