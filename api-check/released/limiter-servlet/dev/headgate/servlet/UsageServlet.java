package dev.headgate.servlet;

public final class UsageServlet extends jakarta.servlet.http.HttpServlet {
    public UsageServlet() { throw null; }
    public UsageServlet(dev.headgate.Limiter limiter, String... policies) { throw null; }
    protected void doGet(jakarta.servlet.http.HttpServletRequest request, jakarta.servlet.http.HttpServletResponse response) throws java.io.IOException { throw null; }
    public void init() throws jakarta.servlet.ServletException { throw null; }
}
