package dev.headgate.sample;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Checks a form's password, and knows nothing of limits. Every account has the password "demo". */
final class LoginServlet extends HttpServlet {
    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        boolean right = "demo".equals(request.getParameter("password"));
        response.setStatus(right ? HttpServletResponse.SC_OK : HttpServletResponse.SC_UNAUTHORIZED);
        TextServlet.reply(response, right ? "Welcome." : "The name or the password is wrong.");
    }
}
