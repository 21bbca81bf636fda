package dev.headgate.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.testing.RedisServer;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class OnRedisTest {
    private static final String RULES = "policies: { api: { match: /api/**, limit: 2/month } }";

    @RegisterExtension
    final Site site = new Site();

    @TempDir
    Path folder;

    @Test
    void aDeniedOutageIsA503() throws Exception {
        RedisServer redis = site.closeLater(RedisServer.start());
        site.start("redis: { url: '" + redis.url() + "' }\n"
                + "policies: { api: { match: /api, limit: { allow: 5/h, exact: true }, on-outage: deny } }");
        redis.kill();

        Reply reply = site.send("/api");

        assertThat(reply.status()).isEqualTo(503);
        assertThat(reply.json()).containsEntry("status", 503L).doesNotContainKey("violated-policies");
    }

    @Test
    @Tag(Container.EVERY)
    void aCrowdTakesTurnsForTwoSlotsAndEachIsChargedOnce() throws Exception {
        RedisServer redis = site.closeLater(RedisServer.start());
        Limiter limiter = site.limiter("redis: { url: '" + redis.url() + "', timeout: 10s }\n" + """
                policies:
                  api:
                    match: /api
                    key: global
                    limits: { streams: 2 concurrent, total: { allow: 500/h, algorithm: sliding-log } }
                    queue: { size: 200, max-wait: 50s }""");
        AtomicInteger inside = new AtomicInteger();
        site.on("/api", (request, response) -> {
                    response.setIntHeader("Inside", inside.incrementAndGet());
                    response.flushBuffer();
                    inside.decrementAndGet();
                })
                .filter(new RateLimitFilter(limiter))
                .start();

        List<Socket> crowd = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            crowd.add(site.closeLater(site.open("/api")));
        }

        for (Socket client : crowd) {
            assertThat(Reply.read(client).header("Inside")).isIn("1", "2");
        }
        await().untilAsserted(() -> assertThat(limiter.usage("api", "anyone"))
                .extracting(usage -> usage.used())
                .containsExactly(0L, 200L));
    }

    @Test
    void theFilterClosesOnlyALimiterThatItMade() throws Exception {
        try (RedisServer redis = RedisServer.start();
                Limiter given = Limiter.builder()
                        .policy(Policy.named("api").limit("1/h").build())
                        .build()) {
            Path file =
                    Files.writeString(folder.resolve("rules.yaml"), "redis: { url: '" + redis.url() + "' }\n" + RULES);
            site.filter(new RateLimitFilter(given))
                    .filter(new RateLimitFilter(), Map.of("config", file.toString()))
                    .start();
            await().until(() -> redis.cli("client", "list").lines().count() > 1);

            site.stop();

            await().until(() -> redis.cli("client", "list").lines().count() == 1);
            assertThat(given.tryAcquire("api", "a").granted()).isTrue();
        }
    }
}
