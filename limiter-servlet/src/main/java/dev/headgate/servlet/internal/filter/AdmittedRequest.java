package dev.headgate.servlet.internal.filter;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import org.jspecify.annotations.Nullable;

/**
 * A request that holds its own admission. An attribute is not enough for code that settles after the response has
 * ended: the container has by then emptied its request object, or given it to the next customer.
 */
final class AdmittedRequest extends HttpServletRequestWrapper {
    private final Admission admission;

    AdmittedRequest(HttpServletRequest request, Admission admission) {
        super(request);
        this.admission = admission;
    }

    static @Nullable Admission admissionOf(ServletRequest request) {
        for (ServletRequest layer = request;
                layer instanceof ServletRequestWrapper wrapper;
                layer = wrapper.getRequest()) {
            if (wrapper instanceof AdmittedRequest admitted) {
                return admitted.admission;
            }
        }
        return Admission.of(request);
    }
}
