package dev.headgate.servlet.internal.response;

import dev.headgate.HttpSettings;
import dev.headgate.Permit;
import dev.headgate.servlet.RefusalWriter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Writes the filter's own answers to a servlet response. */
public final class ProblemBody implements RefusalWriter {
    private final ProblemJson problems;

    public ProblemBody(HttpSettings settings) {
        this.problems = new ProblemJson(settings);
    }

    @Override
    public void write(HttpServletRequest request, HttpServletResponse response, Permit refused) throws IOException {
        send(response, problems.ofRefusal(refused));
    }

    void writeInvalid(HttpServletResponse response, String detail) throws IOException {
        if (response.getStatus() == HttpServletResponse.SC_SERVICE_UNAVAILABLE) {
            response.setHeader("Retry-After", "1");
        }
        send(response, problems.ofInvalid(response.getStatus(), detail));
    }

    private static void send(HttpServletResponse response, byte[] body) throws IOException {
        response.setContentType(ProblemJson.MEDIA_TYPE);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
