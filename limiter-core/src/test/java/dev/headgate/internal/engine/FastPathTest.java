package dev.headgate.internal.engine;

import static dev.headgate.internal.api.Bridge.API;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.internal.permit.DecidedPermit;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A call that names its cost goes the usual way, so two limiters with one history show that the ways agree. */
class FastPathTest {
    private static final Cost ONE = Cost.of("requests", 1);

    private final ManualTimeSource time = new ManualTimeSource(Instant.parse("2030-01-01T00:00:00Z"));

    private Limiter limiter(String limit) {
        return Limiter.builder()
                .timeSource(time)
                .policy(Policy.named("api").limit(limit).build())
                .build();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0/s", "1/s", "7/3s burst 2", "5/min", "3/59m", "3/40m burst 9", "3000000000/59m"})
    void theFastPathChangesNoAnswer(String limit) {
        Random random = new Random(limit.hashCode());
        long step = API.unwrap(Limit.parse(limit)).window().micros() / 8;
        List<Permit> quick = new ArrayList<>();
        List<Permit> usual = new ArrayList<>();
        try (Limiter one = limiter(limit);
                Limiter other = limiter(limit)) {
            for (int i = 0; i < 3_000; i++) {
                quick.add(one.tryAcquire("api", "k"));
                usual.add(other.tryAcquire("api", "k", ONE));
                int recent = Math.max(0, i - random.nextInt(6));
                Cost cost = Cost.of("requests", random.nextInt(50) == 0 ? 2_500_000_000L : random.nextInt(4));
                switch (random.nextInt(24)) {
                    case 0, 1, 2 ->
                        List.of(quick, usual).forEach(all -> all.get(recent).refund());
                    case 3 ->
                        List.of(quick, usual).forEach(all -> all.get(recent).settle(cost));
                    case 4 -> List.of(one, other).forEach(limiter -> limiter.reset("api", "k"));
                    case 5 -> List.of(one, other).forEach(limiter -> limiter.grant("api", "k", cost));
                    case 6, 7, 8, 9, 10, 11, 12 -> time.advance(Duration.of(random.nextLong(step), ChronoUnit.MICROS));
                    default -> {}
                }
            }
            assertThat(quick.get(0)).isNotInstanceOf(DecidedPermit.class);
            for (int i = 0; i < quick.size(); i++) {
                assertThat(describe(quick.get(i))).as("call %d", i).isEqualTo(describe(usual.get(i)));
            }
        }
    }

    private static List<Object> describe(Permit permit) {
        Usage usage = permit.tightest().orElseThrow();
        return List.of(
                permit.granted(),
                permit.remaining(),
                permit.retryAfter(),
                usage.used(),
                usage.availableIn(),
                usage.resetsAt());
    }
}
