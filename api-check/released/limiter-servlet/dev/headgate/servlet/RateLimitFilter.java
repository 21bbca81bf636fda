package dev.headgate.servlet;

public final class RateLimitFilter implements jakarta.servlet.Filter {
    public RateLimitFilter() { throw null; }
    public RateLimitFilter(dev.headgate.Limiter limiter) { throw null; }
    public RateLimitFilter(dev.headgate.Limiter limiter, dev.headgate.servlet.RefusalWriter refusalWriter) { throw null; }
    public void destroy() { throw null; }
    public void doFilter(jakarta.servlet.ServletRequest request, jakarta.servlet.ServletResponse response, jakarta.servlet.FilterChain chain) throws java.io.IOException, jakarta.servlet.ServletException { throw null; }
    public void init(jakarta.servlet.FilterConfig config) throws jakarta.servlet.ServletException { throw null; }
    public static dev.headgate.Permit permit(jakarta.servlet.ServletRequest request) { throw null; }
}
