package dev.headgate.servlet.internal.request;

import dev.headgate.HttpSettings;
import dev.headgate.internal.http.AddressRange;
import dev.headgate.internal.http.IpAddress;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out who sent a request that may have come through proxies.
 *
 * <p>Each proxy appends its own peer, so an entry can be believed only if everything to its right is trusted. The
 * header is therefore read from the right, quotes included, and reading stops at the client: nothing that the client
 * wrote is ever parsed.
 *
 * <p>With trusted proxies, reading starts from the connection's real peer and the header as it came, since a container
 * or a filter may have put a client's claim in the peer's place. With none, the address is what the request says.
 */
public final class ClientAddress {
    private final List<AddressRange> trustedProxies;
    private final String header;
    private final boolean rfc7239;
    private final int ipv6Prefix;
    private final ProxyWarnings warnings;
    private volatile @Nullable List<AddressRewriter> rewriters;

    public ClientAddress(HttpSettings settings) {
        this.trustedProxies =
                settings.trustedProxies().stream().map(AddressRange::parse).toList();
        this.header = settings.clientIpHeader();
        this.rfc7239 = header.equalsIgnoreCase("Forwarded");
        this.ipv6Prefix = settings.ipv6Prefix();
        this.warnings = new ProxyWarnings(trustedProxies, header);
    }

    /** Warns if the settings or the container let a client choose its address. Else the first request does that. */
    public void check(ServletContext application) {
        List<AddressRewriter> found = AddressRewriter.of(application);
        warnings.check(application, found);
        rewriters = found;
    }

    /** The client's address, or null if the peer has none, as on a Unix socket. */
    @Nullable
    IpAddress of(HttpServletRequest request) {
        if (rewriters == null) {
            check(request.getServletContext());
        }
        IpAddress client = trustedProxies.isEmpty() ? asReported(request) : fromThePeer(request);
        if (client == null) {
            warnings.noAddress(request);
        }
        return client;
    }

    private @Nullable IpAddress asReported(HttpServletRequest request) {
        IpAddress reported = ContainerRequest.parse(request.getRemoteAddr());
        if (reported != null && Objects.requireNonNull(rewriters).isEmpty()) {
            ContainerRequest container = new ContainerRequest(request);
            if (request.getHeader(header) != null || ProxyWarnings.isForwarded(container.unwrapped())) {
                IpAddress peer = container.peer();
                if (peer == null || peer.equals(reported)) {
                    warnings.untrustedPeer(request, reported);
                } else {
                    warnings.rewrittenByAStranger(request, peer);
                }
            }
        }
        return reported;
    }

    private @Nullable IpAddress fromThePeer(HttpServletRequest request) {
        ContainerRequest container = new ContainerRequest(request);
        HttpServletRequest unwrapped = container.unwrapped();
        IpAddress peer = container.peer();
        if (peer == null) {
            peer = ContainerRequest.parse(request.getRemoteAddr());
        }
        if (peer == null) {
            return null;
        }
        if (!AddressRange.anyContains(trustedProxies, peer)) {
            warnings.untrustedPeer(unwrapped, peer);
            return peer;
        }
        if (isHeaderConsumed()) {
            // The valve has read the header from the right as far as the address that it reports, and left the rest.
            IpAddress reached = ContainerRequest.parse(unwrapped.getRemoteAddr());
            if (reached == null) {
                warnings.unreadableEntry(request, peer);
                return peer;
            }
            if (!AddressRange.anyContains(trustedProxies, reached)) {
                return reached;
            }
            if (!reached.equals(peer) && unwrapped.getHeader(header) == null) {
                warnings.trustedClient(request, reached);
                return reached;
            }
            peer = reached;
        }
        // A filter may supply the header. One that has hidden it, or taken an address from it, is passed over.
        boolean asWrapped =
                request.getHeader(header) != null && Objects.equals(request.getRemoteAddr(), unwrapped.getRemoteAddr());
        Enumeration<String> lines = (asWrapped ? request : unwrapped).getHeaders(header);
        if (lines == null || !lines.hasMoreElements()) {
            warnings.headerMissing(unwrapped, peer);
            return peer;
        }
        return behind(peer, Collections.list(lines), request);
    }

    private boolean isHeaderConsumed() {
        for (AddressRewriter rewriter : Objects.requireNonNull(rewriters)) {
            if (rewriter.consumes(header)) {
                return true;
            }
        }
        return false;
    }

    /** The value of the key source {@code ip}. */
    String name(IpAddress client) {
        return client.client(ipv6Prefix);
    }

    private IpAddress behind(IpAddress proxy, List<String> lines, HttpServletRequest request) {
        IpAddress hop = proxy;
        for (int i = lines.size() - 1; i >= 0; i--) {
            String line = lines.get(i);
            int end = line.length();
            while (end > 0) {
                int comma = rfc7239 ? lastUnquoted(line, ',', end) : line.lastIndexOf(',', end - 1);
                String entry = line.substring(comma + 1, end).strip();
                end = comma;
                if (entry.isEmpty()) {
                    continue;
                }
                IpAddress sender = IpAddress.parseEndpoint(rfc7239 ? forParameter(entry) : entry);
                if (sender == null) {
                    warnings.unreadableEntry(request, hop);
                    return hop;
                }
                if (!AddressRange.anyContains(trustedProxies, sender)) {
                    return sender;
                }
                hop = sender;
            }
        }
        if (!hop.equals(proxy)) {
            warnings.trustedClient(request, hop);
        }
        return hop;
    }

    /** The value of {@code for} in one element of a Forwarded header, or "" unless there is exactly one. */
    private static String forParameter(String element) {
        String value = null;
        int end = element.length();
        while (end > 0) {
            int semicolon = lastUnquoted(element, ';', end);
            String pair = element.substring(semicolon + 1, end).strip();
            end = semicolon;
            if (pair.regionMatches(true, 0, "for=", 0, 4)) {
                if (value != null) {
                    return "";
                }
                boolean quoted = pair.length() > 5 && pair.charAt(4) == '"' && pair.endsWith("\"");
                value = quoted ? pair.substring(5, pair.length() - 1) : pair.substring(4);
            }
        }
        return value == null ? "" : value;
    }

    private static int lastUnquoted(String text, char separator, int end) {
        boolean quoted = false;
        for (int i = end - 1; i >= 0; i--) {
            char c = text.charAt(i);
            if (c == '"' && !(quoted && text.startsWith("\\", i - 1))) {
                quoted = !quoted;
            } else if (c == separator && !quoted) {
                return i;
            }
        }
        return -1;
    }
}
