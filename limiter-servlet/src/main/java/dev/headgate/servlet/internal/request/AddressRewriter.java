package dev.headgate.servlet.internal.request;

import dev.headgate.internal.http.AddressRange;
import dev.headgate.internal.http.IpAddress;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A part of the container or of a framework that replaces the peer's address with one from a header.
 *
 * @param believes whose word it takes, or null if someone has narrowed that down to their proxies
 * @param consumedHeader the header from which it removes entries for good, or null if the original can still be read
 */
record AddressRewriter(
        String name, @Nullable String believes, @Nullable String consumedHeader) {
    private static final String ANY_PEER = "the leftmost entry of a forwarding header from any peer";
    private static final String ANY_PRIVATE = "a forwarding header from every private address";
    private static final List<String> ONE_OF_EACH_PRIVATE_RANGE =
            List.of("10.201.202.203", "172.29.202.203", "192.168.202.203");

    /** Those that can be seen without a request. Undertow's handlers cannot. */
    static List<AddressRewriter> of(ServletContext application) {
        List<AddressRewriter> found = new ArrayList<>();
        addJettyCustomizers(application, found);
        addTomcatValves(application, found);
        addFilters(application, found);
        return found.stream().distinct().toList();
    }

    private static void addJettyCustomizers(ServletContext application, List<AddressRewriter> found) {
        for (Object connector : Members.all(application, "getContextHandler", "getServer", "getConnectors")) {
            for (Object factory : Members.all(connector, "getConnectionFactories")) {
                for (Object customizer : Members.all(factory, "getHttpConfiguration", "getCustomizers")) {
                    if (Members.isA(customizer, "org.eclipse.jetty.server.ForwardedRequestCustomizer")) {
                        found.add(new AddressRewriter("Jetty's ForwardedRequestCustomizer", ANY_PEER, null));
                    }
                }
            }
        }
    }

    private static void addTomcatValves(ServletContext application, List<AddressRewriter> found) {
        for (Object level = Members.get(application.getAttribute("org.apache.catalina.resources"), "getContext");
                level != null;
                level = Members.get(level, "getParent")) {
            for (Object valve : Members.all(level, "getPipeline", "getValves")) {
                if (Members.isA(valve, "org.apache.catalina.valves.RemoteIpValve")) {
                    String internal = Objects.toString(Members.get(valve, "getInternalProxies"), "");
                    found.add(new AddressRewriter(
                            "Tomcat's RemoteIpValve",
                            coversAllPrivateRanges(internal) ? ANY_PRIVATE : null,
                            Objects.toString(Members.get(valve, "getRemoteIpHeader"), "X-Forwarded-For")));
                }
            }
        }
    }

    private static void addFilters(ServletContext application, List<AddressRewriter> found) {
        for (FilterRegistration filter : application.getFilterRegistrations().values()) {
            if ("org.springframework.web.filter.ForwardedHeaderFilter".equals(filter.getClassName())) {
                found.add(new AddressRewriter("Spring's ForwardedHeaderFilter", ANY_PEER, null));
            } else if ("org.apache.catalina.filters.RemoteIpFilter".equals(filter.getClassName())) {
                String internal = filter.getInitParameter("internalProxies");
                boolean wide = internal == null || coversAllPrivateRanges(internal);
                found.add(new AddressRewriter("Tomcat's RemoteIpFilter", wide ? ANY_PRIVATE : null, null));
            }
        }
    }

    /** Tomcat takes a list of ranges, which it knows by a slash, or else a regular expression. */
    private static boolean coversAllPrivateRanges(String internalProxies) {
        try {
            if (!internalProxies.contains("/")) {
                return ONE_OF_EACH_PRIVATE_RANGE.stream().allMatch(address -> address.matches(internalProxies));
            }
            List<AddressRange> ranges = Stream.of(internalProxies.split(",", -1))
                    .map(range -> AddressRange.parse(range.strip()))
                    .toList();
            return ONE_OF_EACH_PRIVATE_RANGE.stream()
                    .map(address -> Objects.requireNonNull(IpAddress.parse(address)))
                    .allMatch(address -> AddressRange.anyContains(ranges, address));
        } catch (IllegalArgumentException unreadable) {
            return true;
        }
    }

    boolean consumes(String header) {
        return header.equalsIgnoreCase(consumedHeader);
    }
}
