package dev.headgate.servlet.internal.filter;

import dev.headgate.Permit;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request that holds its own permit. An attribute is not enough for code that settles after the response has
 * ended: the container has by then emptied its request object, or given it to the next customer.
 */
final class AdmittedRequest extends HttpServletRequestWrapper {
    private final Supplier<Permit> permit;

    AdmittedRequest(HttpServletRequest request, Supplier<Permit> permit) {
        super(request);
        this.permit = permit;
    }

    /** Null if the request is not wrapped in one of these. */
    static @Nullable Permit permitOf(ServletRequest request) {
        for (ServletRequest layer = request;
                layer instanceof ServletRequestWrapper wrapper;
                layer = wrapper.getRequest()) {
            if (wrapper instanceof AdmittedRequest admitted) {
                return admitted.permit.get();
            }
        }
        return null;
    }
}
