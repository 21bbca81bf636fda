package dev.headgate.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.concurrent.SystemTicker;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.redis.RedisRemote;
import dev.headgate.internal.store.redisson.RedissonRunner;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class WarmUpTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final RedisServer redis = RedisServer.start();
    private final SystemTicker ticker = new SystemTicker("test-timer");
    private final RedisRemote remote = RedisRemote.open(RedissonRunner.forUrl(redis.url()), "headgate", 25_000);
    private final LogCapture log = new LogCapture();

    @BeforeEach
    void connect() {
        assertThat(remote.awaitConnection(MINUTE)).isNull();
    }

    @AfterEach
    void stop() {
        log.close();
        redis.close();
        remote.close();
        ticker.close();
    }

    private void warmUp(Duration patience) {
        WarmUp.run(remote, ticker, () -> System.currentTimeMillis() * 1_000, patience);
    }

    @Test
    void itCallsRedisInEveryRoundWritesNothingAndLeavesTheRemoteOpen() {
        redis.cli("config", "resetstat");
        warmUp(MINUTE);

        assertThat(redis.scriptCalls()).isGreaterThanOrEqualTo(WarmUp.ROUNDS);
        assertThat(redis.cli("info", "commandstats")).contains("cmdstat_get").doesNotContain("cmdstat_set");
        assertThat(remote.probe(Step.peek(Meter.of("a", Meter.Kind.BUCKET, 1, 1).build(), "a")))
                .succeedsWithin(MINUTE);
        assertThat(log.lines()).isEmpty();
    }

    @Test
    void aRedisThatFreezesEndsItWithoutALog() {
        redis.freeze();
        warmUp(Duration.ofMillis(50));

        assertThat(log.lines()).isEmpty();
    }

    @Test
    void aFailureEndsItWithoutALog() {
        redis.cli("acl", "setuser", "default", "-time");
        redis.cli("config", "resetstat");
        warmUp(MINUTE);

        assertThat(redis.scriptCalls()).isPositive();
        assertThat(log.lines()).isEmpty();
    }
}
