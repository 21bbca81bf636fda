package dev.headgate.spring.internal.webflux;

import dev.headgate.internal.http.IpAddress;
import dev.headgate.servlet.internal.request.ForwardedRequest;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.AbstractServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Where a request came from, as it was before Spring's {@code ForwardedHeaderTransformer} put a client's claim in the
 * peer's place and removed the headers.
 */
final class RequestOrigin implements ForwardedRequest {
    private static final @Nullable Method NETTY_PEER = nettyPeer();

    private final ServerHttpRequest request;
    private final WebFluxRules rules;
    private final Predicate<String> notices;
    private final List<String> lines;

    RequestOrigin(ServerHttpRequest request, WebFluxRules rules, Predicate<String> notices) {
        this.request = request;
        this.rules = rules;
        this.notices = notices;
        this.lines = rules.settings().trustedProxies().isEmpty()
                ? List.of()
                : new HeaderFields(request.getHeaders()).lines(rules.settings().clientIpHeader());
    }

    private static @Nullable Method nettyPeer() {
        String type = "reactor.netty.http.server.HttpServerRequest";
        ClassLoader loader = RequestOrigin.class.getClassLoader();
        return ClassUtils.isPresent(type, loader)
                ? ClassUtils.getMethodIfAvailable(ClassUtils.resolveClassName(type, loader), "connectionRemoteAddress")
                : null;
    }

    /** With no trusted proxies, the address is what the request says as the application has it. */
    @Nullable
    IpAddress client(ServerHttpRequest seen) {
        Object peer = rules.settings().trustedProxies().isEmpty() ? seen.getRemoteAddress() : realPeer();
        return rules.proxies().client(parse(peer), lines, this);
    }

    /** Under {@code forward-headers-strategy: native}, Netty itself reports a client's claim. */
    private @Nullable Object realPeer() {
        if (NETTY_PEER != null
                && request instanceof AbstractServerHttpRequest server
                && request.getClass().getSimpleName().equals("ReactorServerHttpRequest")) {
            Object netty = server.getNativeRequest();
            return ReflectionUtils.invokeMethod(NETTY_PEER, netty);
        }
        return request.getRemoteAddress();
    }

    private static @Nullable IpAddress parse(@Nullable Object peer) {
        if (!(peer instanceof InetSocketAddress socket)) {
            return null;
        }
        return IpAddress.parseEndpoint(
                socket.isUnresolved()
                        ? socket.getHostString()
                        : socket.getAddress().getHostAddress());
    }

    @Override
    public boolean hasHeader(String name) {
        return request.getHeaders().getFirst(name) != null;
    }

    @Override
    public boolean isFirst(String topic) {
        return notices.test(topic);
    }
}
