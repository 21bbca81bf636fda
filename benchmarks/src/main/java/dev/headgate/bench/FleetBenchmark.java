package dev.headgate.bench;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.LimiterListener;
import dev.headgate.LimiterListener.UsageReport;
import dev.headgate.Permit;
import dev.headgate.Policy;
import java.time.Duration;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What a call on one hot key pays while other callers are blocked, or a listener takes its usage. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class FleetBenchmark {
    @Param("0")
    public int blocks;

    @Param("false")
    public boolean feed;

    private Limiter limiter;

    @Setup
    public void open() {
        LimiterBuilder builder = Limiter.builder()
                .policy(Policy.named("api").limit("1000000000/s").build());
        if (feed) {
            builder.listener(new LimiterListener() {
                @Override
                public void onUsage(UsageReport usage) {}
            });
        }
        limiter = builder.build();
        for (int i = 0; i < blocks; i++) {
            limiter.block(Call.to("api", "blocked" + i), Duration.ofHours(1), "benchmark");
        }
    }

    @Benchmark
    public void decide() {
        try (Permit permit = limiter.tryAcquire("api", "k")) {
            if (!permit.granted()) {
                throw new IllegalStateException("refused");
            }
        }
    }

    @TearDown
    public void close() {
        limiter.close();
    }
}
