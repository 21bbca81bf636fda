package dev.headgate.servlet.internal.request;

import dev.headgate.internal.http.IpAddress;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.Principal;
import org.jspecify.annotations.Nullable;

/**
 * A request as its container has it, beneath the wrappers of filters, with what Jetty, Tomcat and Undertow know of it
 * and the servlet API does not tell. On any other container, it knows what the API tells.
 */
public final class ContainerRequest {
    private final HttpServletRequest request;

    public ContainerRequest(HttpServletRequest wrapped) {
        HttpServletRequest layer = wrapped;
        while (layer instanceof HttpServletRequestWrapper wrapper
                && wrapper.getRequest() instanceof HttpServletRequest inner) {
            layer = inner;
        }
        this.request = layer;
    }

    public HttpServletRequest unwrapped() {
        return request;
    }

    /** The user whom the container itself has signed in, whatever a filter's wrapper says. */
    public @Nullable Principal principal() {
        return request.getUserPrincipal();
    }

    /**
     * The other end of the connection, before anything took an address from a header. What AJP or the PROXY protocol
     * says of the connection counts as that. Null if it has no address.
     */
    @Nullable
    IpAddress peer() {
        Object peer = null;
        if (isFrom("org.eclipse.jetty.")) {
            Object connection = Members.get(request, "getRequest", "getConnectionMetaData");
            for (Object layer = connection; layer != null; layer = Members.get(layer, "getWrapped")) {
                connection = layer;
            }
            peer = Members.get(connection, "getRemoteSocketAddress");
        } else if (isFrom("io.undertow.")) {
            peer = Members.get(request, "getExchange", "getConnection", "getPeerAddress");
        } else if (isFrom("org.apache.catalina.")) {
            // A valve sets the address of the outer request alone. The inner has its own once the outer has been asked.
            String reported = request.getRemoteAddr();
            peer = Members.get(Members.read(request, "request"), "getCoyoteRequest", "remoteAddr", "toString");
            return parse(peer instanceof String original ? original : reported);
        }
        if (peer instanceof InetSocketAddress socket && socket.getAddress() != null) {
            return parse(socket.getAddress().getHostAddress());
        }
        return parse(request.getRemoteAddr());
    }

    /** What is left of the body, even if the application has taken the reader. Null if it is out of reach. */
    public @Nullable ServletInputStream body() throws IOException {
        if (isFrom("org.apache.catalina.")) {
            reopenTomcatsInput();
        }
        try {
            return request.getInputStream();
        } catch (IllegalStateException readerTaken) {
            return beneathTheReader() instanceof ServletInputStream body ? body : null;
        }
    }

    private @Nullable Object beneathTheReader() throws IOException {
        if (isFrom("org.eclipse.jetty.")) {
            return Members.get(request, "getServletRequestInfo", "getHttpInput");
        }
        if (isFrom("io.undertow.")) {
            return Members.read(request, "servletInputStream");
        }
        Object inner = isFrom("org.apache.catalina.") ? Members.read(request, "request") : null;
        Object buffer = Members.read(inner, "inputBuffer");
        // While it counts decoded characters, the buffer is always ready and never finished.
        Object bytes = Members.read(buffer, "BYTE_STATE");
        boolean released =
                bytes != null && Members.write(buffer, "state", bytes) && Members.write(inner, "usingReader", false);
        return released ? request.getInputStream() : null;
    }

    /**
     * Tomcat 11 closes a response that has reached its length, and the input with it. Only AJP has a need for that: it
     * has by then told the proxy that the exchange is over.
     */
    private void reopenTomcatsInput() {
        if (request.getServletConnection().getProtocol().startsWith("http")) {
            Members.write(Members.read(Members.read(request, "request"), "inputBuffer"), "closed", false);
        }
    }

    private boolean isFrom(String packagePrefix) {
        return request.getClass().getName().startsWith(packagePrefix);
    }

    static @Nullable IpAddress parse(@Nullable String remote) {
        return remote == null ? null : IpAddress.parseEndpoint(remote);
    }
}
