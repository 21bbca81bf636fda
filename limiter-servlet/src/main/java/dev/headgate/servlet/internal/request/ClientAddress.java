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
 * <p>With trusted proxies, reading starts from the connection's real peer and the header as it came, since a container
 * or a filter may have put a client's claim in the peer's place. With none, the address is what the request says.
 */
public final class ClientAddress {
    private final List<AddressRange> trustedProxies;
    private final String header;
    private final ProxyChain proxies;
    private final int ipv6Prefix;
    private final ProxyWarnings warnings;
    private volatile @Nullable List<AddressRewriter> rewriters;

    public ClientAddress(HttpSettings settings) {
        this.proxies = new ProxyChain(settings);
        this.trustedProxies = proxies.trusted();
        this.header = settings.clientIpHeader();
        this.ipv6Prefix = settings.ipv6Prefix();
        this.warnings = proxies.warnings();
    }

    /** Warns if the settings or the container let a client choose its address. Else the first request does that. */
    public void check(ServletContext application) {
        List<AddressRewriter> found = AddressRewriter.of(application);
        warnings.check(topic -> Notices.isFirst(application, topic), found);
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
            warnings.noAddress(new ServletForwarding(request));
        }
        return client;
    }

    private @Nullable IpAddress asReported(HttpServletRequest request) {
        IpAddress reported = ContainerRequest.parse(request.getRemoteAddr());
        if (reported != null && Objects.requireNonNull(rewriters).isEmpty()) {
            ContainerRequest container = new ContainerRequest(request);
            if (request.getHeader(header) != null
                    || ProxyWarnings.isForwarded(new ServletForwarding(container.unwrapped()))) {
                IpAddress peer = container.peer();
                if (peer == null || peer.equals(reported)) {
                    warnings.untrustedPeer(new ServletForwarding(request), reported);
                } else {
                    warnings.rewrittenByAStranger(new ServletForwarding(request), peer);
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
            warnings.untrustedPeer(new ServletForwarding(unwrapped), peer);
            return peer;
        }
        if (isHeaderConsumed()) {
            // The valve has read the header from the right as far as the address that it reports, and left the rest.
            IpAddress reached = ContainerRequest.parse(unwrapped.getRemoteAddr());
            if (reached == null) {
                warnings.unreadableEntry(new ServletForwarding(request), peer);
                return peer;
            }
            if (!AddressRange.anyContains(trustedProxies, reached)) {
                return reached;
            }
            if (!reached.equals(peer) && unwrapped.getHeader(header) == null) {
                warnings.trustedClient(new ServletForwarding(request), reached);
                return reached;
            }
            peer = reached;
        }
        // A filter may supply the header. One that has hidden it, or taken an address from it, is passed over.
        boolean asWrapped =
                request.getHeader(header) != null && Objects.equals(request.getRemoteAddr(), unwrapped.getRemoteAddr());
        Enumeration<String> lines = (asWrapped ? request : unwrapped).getHeaders(header);
        if (lines == null || !lines.hasMoreElements()) {
            warnings.headerMissing(new ServletForwarding(unwrapped), peer);
            return peer;
        }
        return proxies.behind(peer, Collections.list(lines), new ServletForwarding(request));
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
}
