package dev.headgate;

public final class HttpSettings {
    HttpSettings() {}
    public static dev.headgate.HttpSettings.Builder builder() { throw null; }
    public String clientIpHeader() { throw null; }
    public java.util.Optional<java.net.URI> docsUrl() { throw null; }
    public java.util.List<String> exempt() { throw null; }
    public java.util.Set<dev.headgate.HttpSettings.Headers> headers() { throw null; }
    public int ipv6Prefix() { throw null; }
    public java.util.List<String> trustedProxies() { throw null; }
    public java.util.Optional<java.net.URI> upgradeUrl() { throw null; }
    public static final class Builder {
        Builder() {}
        public dev.headgate.HttpSettings build() { throw null; }
        public dev.headgate.HttpSettings.Builder clientIpHeader(String name) { throw null; }
        public dev.headgate.HttpSettings.Builder docsUrl(java.net.URI url) { throw null; }
        public dev.headgate.HttpSettings.Builder exempt(String... routesOrAddresses) { throw null; }
        public dev.headgate.HttpSettings.Builder headers(dev.headgate.HttpSettings.Headers... families) { throw null; }
        public dev.headgate.HttpSettings.Builder ipv6Prefix(int bits) { throw null; }
        public dev.headgate.HttpSettings.Builder trustedProxies(String... addressRanges) { throw null; }
        public dev.headgate.HttpSettings.Builder upgradeUrl(java.net.URI url) { throw null; }
    }
    public enum Headers {
        IETF,
        X_RATELIMIT,
        RETRY_AFTER_MS;
    }
}
