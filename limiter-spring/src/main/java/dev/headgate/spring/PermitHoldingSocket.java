package dev.headgate.spring;

import dev.headgate.Permit;
import dev.headgate.internal.observe.Console;
import java.time.Duration;
import org.springframework.web.socket.CloseStatus;
import org.springframework.web.socket.WebSocketHandler;
import org.springframework.web.socket.WebSocketSession;
import org.springframework.web.socket.handler.WebSocketHandlerDecorator;

/**
 * The handler of one WebSocket, which closes the permit of its handshake when the socket closes, or if it never opens.
 *
 * <p>A container may open the socket, and even close it, before the handshake returns or on another thread.
 */
final class PermitHoldingSocket extends WebSocketHandlerDecorator {
    /** A container that cannot send the 101, since the client has gone, tells nobody. */
    private static final Duration TIME_TO_OPEN = Duration.ofSeconds(10);

    private final Permit permit;
    private boolean opened;
    private Runnable cancelDeadline = () -> {};

    PermitHoldingSocket(WebSocketHandler handler, Permit permit) {
        super(handler);
        this.permit = permit;
    }

    synchronized void awaitOpening(Console console) {
        if (!opened) {
            cancelDeadline = console.schedule(TIME_TO_OPEN, permit::close);
        }
    }

    @Override
    public void afterConnectionEstablished(WebSocketSession session) throws Exception {
        synchronized (this) {
            opened = true;
            cancelDeadline.run();
        }
        super.afterConnectionEstablished(session);
    }

    /** The slot is free by the time that the application hears of the close. */
    @Override
    public void afterConnectionClosed(WebSocketSession session, CloseStatus status) throws Exception {
        permit.close();
        super.afterConnectionClosed(session, status);
    }
}
