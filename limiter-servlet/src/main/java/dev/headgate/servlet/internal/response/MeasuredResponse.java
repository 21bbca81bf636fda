package dev.headgate.servlet.internal.response;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Collects a refusal's body, whoever writes it, and passes it on with its length. */
final class MeasuredResponse extends BufferedResponse {
    private final HttpServletResponse original;
    private boolean leftToTheContainer;

    MeasuredResponse(HttpServletResponse original) {
        super(original);
        this.original = original;
    }

    HttpServletResponse original() {
        return original;
    }

    /** False if the writer had the container answer, which it does only once the dispatch has returned. */
    boolean send() throws IOException {
        if (leftToTheContainer || original.isCommitted()) {
            return false;
        }
        byte[] body = bytes();
        original.setContentLength(body.length);
        try {
            original.getOutputStream().write(body);
        } catch (IllegalStateException anEarlierFilterHasTheWriter) {
            original.getWriter().write(new String(body, original.getCharacterEncoding()));
        }
        return true;
    }

    @Override
    public void sendError(int status) throws IOException {
        leftToTheContainer = true;
        super.sendError(status);
    }

    @Override
    public void sendError(int status, String message) throws IOException {
        leftToTheContainer = true;
        super.sendError(status, message);
    }
}
