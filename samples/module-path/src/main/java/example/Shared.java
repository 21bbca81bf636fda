package example;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.micrometer.LimiterMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;

/** Makes three calls under a limit of two, counted in the Redis whose URL is the argument, and reads a meter. */
public final class Shared {
    private Shared() {}

    public static void main(String[] arguments) {
        MeterRegistry registry = new SimpleMeterRegistry();
        try (Limiter limiter = Limiter.builder()
                        .config(Shared.class.getResource("headgate.yaml"))
                        .redisUrl(arguments[0])
                        .redisTimeout(Duration.ofSeconds(2))
                        .build();
                LimiterMetrics metrics = new LimiterMetrics(limiter)) {
            metrics.bindTo(registry);
            for (int call = 0; call < 3; call++) {
                try (Permit permit = limiter.tryAcquire("hello", "ann")) {
                    System.out.println(permit.granted() ? "granted" : "refused");
                }
            }
            double refusals = registry.get("headgate.decisions")
                    .tags("policy", "hello", "outcome", "refused")
                    .counter()
                    .count();
            System.out.println("refusals: " + refusals);
        }
    }
}
