package dev.headgate.servlet;

public final class JakartaRestFeature implements jakarta.ws.rs.core.Feature {
    public JakartaRestFeature() { throw null; }
    public boolean configure(jakarta.ws.rs.core.FeatureContext context) { throw null; }
}
