package dev.headgate.spring;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.RateLimitFilter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.HttpRequestHandler;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.socket.WebSocketHandler;
import org.springframework.web.socket.server.support.WebSocketHttpRequestHandler;
import org.springframework.web.socket.sockjs.support.SockJsHttpRequestHandler;

/**
 * Runs Spring's WebSocket handshakes so that each socket holds its request's permit.
 *
 * <p>The registered handlers stay as they are, since Spring Security and others find and change them. Each handshake runs
 * on a copy. A subclass cannot be copied, so it is left to Spring's own adapter, and the filter warns if it frees a slot.
 */
final class HandshakeAdapter implements HandlerAdapter, Ordered {
    private final Console console;

    HandshakeAdapter(Limiter limiter) {
        this.console = Console.of(limiter);
    }

    /** Before Spring's adapter for every {@link HttpRequestHandler}, which comes last. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE - 1;
    }

    @Override
    public boolean supports(Object handler) {
        return handler.getClass() == WebSocketHttpRequestHandler.class
                || handler.getClass() == SockJsHttpRequestHandler.class;
    }

    @Override
    public @Nullable ModelAndView handle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws ServletException, IOException {
        Permit permit = RateLimitFilter.permit(request);
        PermitHoldingSocket socket;
        if (handler instanceof WebSocketHttpRequestHandler plain) {
            socket = new PermitHoldingSocket(plain.getWebSocketHandler(), permit);
            copy(plain, socket).handleRequest(request, response);
        } else {
            SockJsHttpRequestHandler sockJs = (SockJsHttpRequestHandler) handler;
            socket = new PermitHoldingSocket(sockJs.getWebSocketHandler(), permit);
            copy(sockJs, socket).handleRequest(request, response);
        }
        if (isUpgraded(request, response)) {
            RateLimitFilter.keepPermit(request);
            socket.awaitOpening(console);
        }
        return null;
    }

    private static HttpRequestHandler copy(WebSocketHttpRequestHandler original, WebSocketHandler socket) {
        WebSocketHttpRequestHandler copy = new WebSocketHttpRequestHandler(
                original.getWebSocketHandler(),
                (request, response, unused, attributes) ->
                        original.getHandshakeHandler().doHandshake(request, response, socket, attributes));
        copy.setHandshakeInterceptors(original.getHandshakeInterceptors());
        return copy;
    }

    /** A session on one of SockJS's other transports is many requests, and each ends its own permit. */
    private static HttpRequestHandler copy(SockJsHttpRequestHandler original, WebSocketHandler socket) {
        WebSocketHandler usual = original.getWebSocketHandler();
        return new SockJsHttpRequestHandler(
                (request, response, path, unused) -> original.getSockJsService()
                        .handleRequest(
                                request, response, path, path != null && path.endsWith("/websocket") ? socket : usual),
                usual);
    }

    /** An interceptor that declines a handshake often leaves the status at 200, which is success only in HTTP/2. */
    private static boolean isUpgraded(HttpServletRequest request, HttpServletResponse response) {
        boolean http2 = request.getMethod().equals("CONNECT");
        return response.getStatus() == (http2 ? HttpServletResponse.SC_OK : HttpServletResponse.SC_SWITCHING_PROTOCOLS);
    }

    /** Abstract in Spring 6, and gone in Spring 7. */
    @Override
    @SuppressWarnings("deprecation")
    public long getLastModified(HttpServletRequest request, Object handler) {
        return -1;
    }
}
