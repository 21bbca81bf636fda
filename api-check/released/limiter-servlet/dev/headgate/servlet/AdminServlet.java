package dev.headgate.servlet;

public final class AdminServlet extends jakarta.servlet.http.HttpServlet {
    public AdminServlet() { throw null; }
    public AdminServlet(dev.headgate.Limiter limiter) { throw null; }
    public AdminServlet(dev.headgate.Limiter limiter, String token) { throw null; }
    public void destroy() { throw null; }
    public void init() throws jakarta.servlet.ServletException { throw null; }
    protected void service(jakarta.servlet.http.HttpServletRequest request, jakarta.servlet.http.HttpServletResponse response) throws java.io.IOException { throw null; }
}
