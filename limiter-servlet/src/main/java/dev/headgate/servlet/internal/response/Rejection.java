package dev.headgate.servlet.internal.response;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Why the admin or usage servlet does not do what a request asks. It is answered as RFC 9457 problem details. */
public final class Rejection extends Exception {
    private static final long serialVersionUID = 1;

    private final int status;

    public Rejection(int status, @Nullable String detail) {
        super(detail, null, false, false);
        this.status = status;
    }

    public int status() {
        return status;
    }

    public void send(HttpServletResponse response) throws IOException {
        response.setStatus(status);
        new JsonObject().put("status", status).put("detail", getMessage()).send(response, "application/problem+json");
    }
}
