package dev.headgate.bench;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What one call costs behind {@code waiters} others, of whom each tenant has ten, and perhaps a limit of its own too. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class TenantsBenchmark {
    @Param("10000")
    public int waiters;

    @Param("false")
    public boolean ownLimits;

    private final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    private final Deque<Call> served = new ArrayDeque<>();
    private Limiter limiter;

    @Setup
    public void open() {
        limiter = Limiter.builder()
                .timeSource(time)
                .maxWaiting(waiters + 1)
                .policy(Policy.named("llm")
                        .limit("100/s burst 2")
                        .queue(waiters + 1, Duration.ofDays(1))
                        .build())
                .policy(Policy.named("tenant")
                        .limit("1/s burst 5")
                        .queue(100, Duration.ofDays(1))
                        .build())
                .build();
        for (int i = 0; i < waiters; i++) {
            String tenant = "t" + i % (waiters / 10);
            Call call = Call.to("llm", "model");
            send((ownLimits ? call.and("tenant", tenant) : call).withTenant(tenant));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A call that is refused is missed by the check below.
    private void send(Call call) {
        limiter.acquireAsync(call).thenAccept(permit -> {
            if (permit.granted()) {
                served.add(call);
            }
        });
    }

    /** One call is served, and its tenant sends another. */
    @Benchmark
    public void serveOne() {
        int before = served.size();
        time.advance(Duration.ofMillis(10));
        if (served.size() != before + 1) {
            throw new IllegalStateException("a turn went unused");
        }
        send(served.remove());
    }

    @TearDown
    public void close() {
        limiter.close();
    }
}
