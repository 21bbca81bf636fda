package dev.headgate.servlet.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BeforeAuthenticationTest {
    @RegisterExtension
    final Site site = new Site();

    @Test
    void aRequestThatIsRefusedAfterWaitingGetsTheFirstChargeBack() throws Exception {
        Limiter limiter = site.limiter("""
                policies:
                  door: { match: /api/**, key: ip, limit: 9/day }
                  api: { match: /api/**, key: global, limit: 1 concurrent, queue: { size: 1, max-wait: 5s } }""");
        AtomicBoolean suspended = new AtomicBoolean();
        site.firstDispatchFilter("/*", true, (request, response, chain) -> {
                    chain.doFilter(request, response);
                    suspended.set(request.isAsyncStarted());
                })
                .filter(new RateLimitFilter(limiter), Map.of("before-authentication", "true"))
                .filter(new RateLimitFilter(limiter), Map.of("suspend", "always"))
                .start();

        try (Permit holder = limiter.tryAcquire("api", "anyone");
                Socket waiter = site.open("/api")) {
            await().untilTrue(suspended);
            assertThat(limiter.usage("door", "127.0.0.1").get(0).used()).isEqualTo(1);

            site.time.advance(Duration.ofSeconds(6));

            assertThat(Reply.read(waiter).status()).isEqualTo(429);
            assertThat(limiter.usage("door", "127.0.0.1").get(0).used()).isZero();
        }
    }
}
