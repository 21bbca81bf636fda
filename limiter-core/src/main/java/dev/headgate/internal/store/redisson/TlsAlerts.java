package dev.headgate.internal.store.redisson;

import dev.headgate.internal.store.redis.Causes;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.redisson.client.NettyHook;

/**
 * Catches a server's objection to our certificate. Under TLS 1.3 it comes after the handshake has succeeded, so Redisson
 * only logs it, and fails the call with a timeout that would pass for an outage.
 */
final class TlsAlerts implements NettyHook {
    private final NettyHook next;
    private final AtomicReference<@Nullable Throwable> latest = new AtomicReference<>();

    TlsAlerts(NettyHook next) {
        this.next = next;
    }

    /** The objection since this was last asked, if there was one. */
    @Nullable
    Throwable take() {
        return latest.getAndSet(null);
    }

    @Override
    public void afterBoostrapInitialization(Bootstrap bootstrap) {
        next.afterBoostrapInitialization(bootstrap);
    }

    @Override
    public void afterChannelInitialization(Channel channel) {
        ChannelHandlerContext tls = channel.pipeline().context(SslHandler.class);
        if (tls != null) {
            channel.pipeline().addAfter(tls.name(), "headgate-tls-alerts", new ChannelInboundHandlerAdapter() {
                @Override
                public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
                    if (new Causes(thrown).isOverCertificate()) {
                        latest.set(thrown);
                    } else {
                        context.fireExceptionCaught(thrown);
                    }
                }
            });
        }
        next.afterChannelInitialization(channel);
    }
}
