package dev.headgate.internal.store.redisson;

import static org.awaitility.Awaitility.await;

import dev.headgate.Algorithm;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.testing.Docs;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;

/** Limiters for which Redis makes every decision, so that each answer shows what Redis holds. */
public final class Limiters {
    private Limiters() {}

    /** Has the policy "ten". */
    public static LimiterBuilder builder() {
        return Limiter.builder()
                .redisTimeout(Duration.ofSeconds(20))
                .policy(strict("ten", 10).build());
    }

    static Policy.Builder strict(String name, long amount) {
        return Policy.named(name)
                .limit(Limit.of(amount, Duration.ofHours(1))
                        .withAlgorithm(Algorithm.SLIDING_LOG)
                        .withExact(true))
                .onOutage(Policy.OnOutage.DENY);
    }

    /** Takes one of ten, and says "N left", "refused" or "outage". */
    public static String take(Limiter limiter, String key) {
        Permit permit = limiter.tryAcquire("ten", key);
        if (permit.degraded()) {
            return "outage";
        }
        return permit.granted() ? permit.remaining() + " left" : "refused";
    }

    public static Limiter connected(Limiter limiter) {
        eventually(() -> take(limiter, UUID.randomUUID().toString()).equals("9 left"));
        return limiter;
    }

    public static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(30))
                .until(condition);
    }

    /** The manual's Redisson file that has this section, pointed at a server, with more lines at its end. */
    static Path documentedFile(Path folder, String section, RedisServer server, String more) throws IOException {
        String documented = Docs.blocks("docs/redis.md", "yaml").stream()
                .filter(block -> block.contains(section))
                .findFirst()
                .orElseThrow()
                .replace("${REDIS_PASSWORD}", "PASSWORD")
                .replaceAll("redis://[^\"]+", server.url());
        return redissonFile(folder, documented + more);
    }

    static Path redissonFile(Path folder, String text) throws IOException {
        return Files.writeString(folder.resolve("redisson.yaml"), text);
    }
}
