package dev.headgate.servlet.internal.request;

import dev.headgate.HttpSettings;
import dev.headgate.internal.http.AddressRange;
import dev.headgate.internal.http.IpAddress;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works out who sent a request that may have come through proxies.
 *
 * <p>Each proxy appends its own peer, so an entry can be believed only if everything to its right is trusted. The
 * header is therefore read from the right, quotes included, and reading stops at the client: nothing that the client
 * wrote is ever parsed.
 */
public final class ClientAddress {
    private static final Logger LOG = LoggerFactory.getLogger(ClientAddress.class);
    private static final List<AddressRange> PRIVATE = Stream.of(
                    "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7")
            .map(AddressRange::parse)
            .toList();

    private final List<AddressRange> trustedProxies;
    private final String header;
    private final boolean rfc7239;
    private final int ipv6Prefix;
    private volatile boolean warned;

    public ClientAddress(HttpSettings settings) {
        this.trustedProxies =
                settings.trustedProxies().stream().map(AddressRange::parse).toList();
        this.header = settings.clientIpHeader();
        this.rfc7239 = header.equalsIgnoreCase("Forwarded");
        this.ipv6Prefix = settings.ipv6Prefix();
    }

    /** The client's address, or null if the peer has none, as on a Unix socket. */
    @Nullable
    IpAddress of(HttpServletRequest request) {
        String remote = request.getRemoteAddr();
        IpAddress peer = remote == null ? null : IpAddress.parseEndpoint(remote);
        if (peer == null) {
            return null;
        }
        if (!AddressRange.anyContains(trustedProxies, peer)) {
            warnOfUntrustedProxy(request, peer);
            return peer;
        }
        Enumeration<String> lines = request.getHeaders(header);
        return lines == null ? peer : behind(peer, Collections.list(lines));
    }

    /** The value of the key source {@code ip}. */
    String name(IpAddress client) {
        return client.client(ipv6Prefix);
    }

    private IpAddress behind(IpAddress proxy, List<String> lines) {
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
                    return hop;
                }
                if (!AddressRange.anyContains(trustedProxies, sender)) {
                    return sender;
                }
                hop = sender;
            }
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

    private void warnOfUntrustedProxy(HttpServletRequest request, IpAddress peer) {
        if (!warned
                && trustedProxies.isEmpty()
                && request.getHeader(header) != null
                && AddressRange.anyContains(PRIVATE, peer)) {
            warned = true;
            LOG.warn(
                    "Ignoring the {} header from a private address, because http.trusted-proxies is empty. If that is"
                            + " your proxy, all of its clients share one counter until you list it there.",
                    header);
        }
    }
}
