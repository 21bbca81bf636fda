package dev.headgate.internal.permit;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnRedis;
import dev.headgate.Permit;
import dev.headgate.testing.LogCapture;
import java.time.Duration;

class ShutdownTest {
    private static final String RULES = "policies: { chat: { limit: 10000 tokens/month }, plain: { limit: 5/day } }";
    private static final Call ANN = Call.to("chat", "ann");

    private static Thread close(Limiter limiter) {
        Thread closer = new Thread(limiter::close);
        closer.start();
        soon(() -> assertThatThrownBy(() -> limiter.tryAcquire("plain", "bob")).hasMessage("the limiter is closed"));
        return closer;
    }

    @OnRedis
    void closingWaitsForRunningCallsToSettleAndRecord(Nodes nodes) throws InterruptedException {
        Limiter limiter = nodes.start(nodes.builder(RULES).shutdownTimeout(Duration.ofHours(1)));
        limiter.tryAcquire("plain", "never closed");
        Permit estimated = limiter.tryAcquire(ANN.withEstimate(Cost.of("tokens", 4000)));
        Permit stated = limiter.tryAcquire(ANN.withCost(Cost.of("tokens", 3000)));
        Permit unknown = limiter.tryAcquire(ANN);

        Thread closer = close(limiter);
        estimated.settle(Cost.of("tokens", 400));
        limiter.record(ANN.withCost(Cost.of("tokens", 1)));
        stated.settle(Cost.of("tokens", 30));
        assertThat(closer.isAlive()).isTrue();
        unknown.close();
        unknown.settle(Cost.of("tokens", 5000));
        closer.join();

        assertUsed(nodes.start(RULES), ANN, 5431);
        assertThatThrownBy(() -> limiter.record(ANN.withCost(Cost.of("tokens", 1))))
                .hasMessage("the limiter is closed");
    }

    @OnRedis
    void theWaitIsBoundedAndSaysWhatItLeft(Nodes nodes) {
        Limiter limiter = nodes.start(nodes.builder(RULES).shutdownTimeout(Duration.ofMillis(20)));
        limiter.tryAcquire(ANN.withEstimate(Cost.of("tokens", 4000)));

        try (LogCapture log = new LogCapture()) {
            limiter.close();
            assertThat(log.lines()).anyMatch(line -> line.matches("WARN Closing with 1 permit.*shutdown-timeout"));
        }
    }

    @OnRedis
    void anInterruptEndsTheWait(Nodes nodes) throws InterruptedException {
        Limiter limiter = nodes.start(nodes.builder(RULES).shutdownTimeout(Duration.ofHours(1)));
        limiter.tryAcquire(ANN);

        Thread closer = close(limiter);
        closer.interrupt();

        closer.join(30_000);
        assertThat(closer.isAlive()).isFalse();
    }
}
