package dev.headgate.servlet.internal.request;

import jakarta.servlet.http.HttpServletRequest;

/** A servlet request as a {@link ForwardedRequest}. */
record ServletForwarding(HttpServletRequest request) implements ForwardedRequest {
    @Override
    public boolean hasHeader(String name) {
        return request.getHeader(name) != null;
    }

    @Override
    public boolean isFirst(String topic) {
        return Notices.isFirst(request.getServletContext(), topic);
    }
}
