package dev.headgate.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The container stops while the work of an async request goes on. */
@Tag("slow")
@Tag(Container.EVERY)
class DestroyTest {
    @RegisterExtension
    final Site site = new Site();

    @Test
    void theFilterWaitsForTheSettlement(@TempDir Path folder) throws Exception {
        try (RedisServer redis = RedisServer.start();
                LogCapture log = new LogCapture()) {
            Path rules = Files.writeString(folder.resolve("rules.yaml"), """
                    redis: { url: '%s', timeout: 10s }
                    policies:
                      api: { match: /api, key: global, cost: { tokens: "attribute:estimate" }, limit: 10000 tokens/month }
                    """.formatted(redis.url()));
            CompletableFuture<Permit> running = new CompletableFuture<>();
            site.filter((request, response, chain) -> {
                        request.setAttribute("estimate", 4000);
                        chain.doFilter(request, response);
                    })
                    .filter(new RateLimitFilter(), Map.of("config", rules.toString()))
                    .on("/api", (request, response) -> {
                        request.startAsync().setTimeout(0);
                        response.flushBuffer();
                        running.complete(RateLimitFilter.permit(request));
                    })
                    .start();
            try (Socket client = site.open("/api")) {
                Permit permit = running.get(30, TimeUnit.SECONDS);
                FutureTask<Boolean> stopping = new FutureTask<>(() -> {
                    site.stop();
                    return true;
                });
                new Thread(stopping).start();
                await().atMost(Duration.ofSeconds(15))
                        .until(() -> stopping.isDone() || log.lines().toString().contains("Waiting up to"));
                // Longer than the second that a permit gets once it is closed.
                await("the container to go on waiting")
                        .during(Duration.ofMillis(1500))
                        .atMost(Duration.ofSeconds(4))
                        .until(() -> !stopping.isDone()
                                && redis.cli("client", "list").lines().count() > 1);

                permit.settle(Cost.of("tokens", 400));
                stopping.get(15, TimeUnit.SECONDS);
            }
            try (Limiter next = Limiter.builder().config(rules).build()) {
                assertThat(next.usage("api", "anyone").get(0).used()).isEqualTo(400);
            }
        }
    }
}
