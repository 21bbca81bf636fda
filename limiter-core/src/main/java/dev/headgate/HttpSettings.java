package dev.headgate;

import dev.headgate.internal.http.AddressRange;
import dev.headgate.internal.http.Exemptions;
import dev.headgate.internal.text.ByteSizes;
import dev.headgate.internal.text.Spelling;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How the filter finds a client's address and what it tells the client: {@code http} in the rules file. Immutable. */
public final class HttpSettings {
    private static final Pattern HEADER_NAME = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}");

    /** A family of response headers. A refusal has {@code Retry-After} whichever are chosen. */
    public enum Headers {
        /** {@code RateLimit} and {@code RateLimit-Policy}. */
        IETF,

        /** {@code X-RateLimit-Limit}, {@code X-RateLimit-Remaining} and {@code X-RateLimit-Reset}. */
        X_RATELIMIT,

        /** {@code retry-after-ms} on a refusal: the wait in milliseconds. */
        RETRY_AFTER_MS
    }

    /** Whether letter case tells paths apart. */
    public enum PathCase {
        /** It does, as in the servlet specification. The default. */
        EXACT,
        /** It does not: for an application that routes {@code /LOGIN} to {@code /login}. */
        IGNORE
    }

    private final List<String> trustedProxies;
    private final String clientIpHeader;
    private final PathCase pathCase;
    private final int ipv6Prefix;
    private final int maxBodyBytes;
    private final List<String> exempt;
    private final Set<Headers> headers;
    private final @Nullable URI docsUrl;
    private final @Nullable URI upgradeUrl;

    private HttpSettings(Builder builder) {
        this.trustedProxies = List.copyOf(builder.trustedProxies);
        this.clientIpHeader = builder.clientIpHeader;
        this.ipv6Prefix = builder.ipv6Prefix;
        this.pathCase = builder.pathCase;
        this.maxBodyBytes = builder.maxBodyBytes;
        this.exempt = List.copyOf(builder.exempt);
        this.headers = Collections.unmodifiableSet(EnumSet.copyOf(builder.headers));
        this.docsUrl = builder.docsUrl;
        this.upgradeUrl = builder.upgradeUrl;
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** The addresses and ranges of the proxies whose forwarding header is believed. None by default. */
    public List<String> trustedProxies() {
        return trustedProxies;
    }

    /** The header in which trusted proxies pass the client's address on. {@code X-Forwarded-For} by default. */
    public String clientIpHeader() {
        return clientIpHeader;
    }

    /** How many leading bits of an IPv6 address make one client. 64 by default. */
    public int ipv6Prefix() {
        return ipv6Prefix;
    }

    /** Whether letter case tells paths apart, in routes, exemptions and the source {@code path}. */
    public PathCase pathCase() {
        return pathCase;
    }

    /** The largest body from which {@code form:} and {@code json:} are read. 1 MiB by default. */
    public long maxBodyBytes() {
        return maxBodyBytes;
    }

    /** The routes and client addresses to which the filter applies no policy. None by default. */
    public List<String> exempt() {
        return exempt;
    }

    /** The headers that limited responses carry. {@link Headers#IETF} and {@link Headers#X_RATELIMIT} by default. */
    public Set<Headers> headers() {
        return headers;
    }

    /** The page about the limits, to which a refusal links. */
    public Optional<URI> docsUrl() {
        return Optional.ofNullable(docsUrl);
    }

    /** The page where a customer can get higher limits, to which a refusal links. */
    public Optional<URI> upgradeUrl() {
        return Optional.ofNullable(upgradeUrl);
    }

    /**
     * Builds {@link HttpSettings}. Each method throws {@link IllegalArgumentException} at once for a bad value. Not safe
     * for use by several threads.
     */
    public static final class Builder {
        private final List<String> trustedProxies = new ArrayList<>();
        private final List<String> exempt = new ArrayList<>();
        private final EnumSet<Headers> headers = EnumSet.of(Headers.IETF, Headers.X_RATELIMIT);
        private String clientIpHeader = "X-Forwarded-For";
        private int ipv6Prefix = 64;
        private int maxBodyBytes = 1 << 20;
        private PathCase pathCase = PathCase.EXACT;
        private @Nullable URI docsUrl;
        private @Nullable URI upgradeUrl;

        private Builder() {}

        /** Adds proxies whose forwarding header is believed, as addresses or ranges such as {@code 10.0.0.0/8}. */
        public Builder trustedProxies(String... addressRanges) {
            for (String range : addressRanges) {
                AddressRange.parse(range);
            }
            trustedProxies.addAll(List.of(addressRanges));
            return this;
        }

        /** Sets the header in which trusted proxies pass the client's address on, such as {@code Forwarded}. */
        public Builder clientIpHeader(String name) {
            if (!HEADER_NAME.matcher(name).matches()) {
                throw new IllegalArgumentException(
                        Spelling.quote(name) + " is not the name of a header, such as X-Forwarded-For");
            }
            clientIpHeader = name;
            return this;
        }

        /** Sets how many leading bits of an IPv6 address make one client: 1 to 128. */
        public Builder ipv6Prefix(int bits) {
            if (bits < 1 || bits > 128) {
                throw new IllegalArgumentException("an IPv6 prefix must be from 1 to 128 bits, not " + bits);
            }
            ipv6Prefix = bits;
            return this;
        }

        /** Sets whether letter case tells paths apart. A variable of a route keeps the case that it came in. */
        public Builder pathCase(PathCase pathCase) {
            this.pathCase = Objects.requireNonNull(pathCase, "pathCase");
            return this;
        }

        /** Sets the largest body that a policy reads, from 64 bytes to 256 MiB. A larger one is answered with 413. */
        public Builder maxBodyBytes(long bytes) {
            if (bytes < 64 || bytes > 256 << 20) {
                throw new IllegalArgumentException(
                        "the largest body must be from 64 bytes to 256 MiB, not " + ByteSizes.format(bytes));
            }
            maxBodyBytes = (int) bytes;
            return this;
        }

        /** Adds routes, client addresses and address ranges to which the filter applies no policy. */
        public Builder exempt(String... routesOrAddresses) {
            Exemptions.parse(List.of(routesOrAddresses));
            exempt.addAll(List.of(routesOrAddresses));
            return this;
        }

        /** Sets the headers that limited responses carry, in place of the default ones. It may be none. */
        public Builder headers(Headers... families) {
            List<Headers> chosen = List.of(families);
            headers.clear();
            headers.addAll(chosen);
            return this;
        }

        /** Sets the page about the limits: an {@code http} or {@code https} URL, or a path from the root. */
        public Builder docsUrl(URI url) {
            docsUrl = checkLink(url);
            return this;
        }

        /** Sets the page where a customer can get higher limits, in the same form as {@link #docsUrl}. */
        public Builder upgradeUrl(URI url) {
            upgradeUrl = checkLink(url);
            return this;
        }

        private static URI checkLink(URI url) {
            String authority = url.getRawAuthority();
            boolean web = "https".equalsIgnoreCase(url.getScheme()) || "http".equalsIgnoreCase(url.getScheme());
            if (authority == null ? !url.toString().startsWith("/") : !web) {
                throw new IllegalArgumentException("a link must start with https://, http:// or /");
            }
            if (authority != null && authority.contains("@")) {
                throw new IllegalArgumentException("a link is shown to clients, so it cannot hold a user or password");
            }
            return url;
        }

        /** Makes the settings. */
        public HttpSettings build() {
            return new HttpSettings(this);
        }
    }
}
