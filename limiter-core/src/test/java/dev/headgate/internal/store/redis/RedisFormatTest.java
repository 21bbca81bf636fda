package dev.headgate.internal.store.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Call;
import dev.headgate.Caller;
import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterListener;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.redisson.RedissonRunner;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Keys and values that format 1 has put into users' Redis, and that must go on meaning the same. If this fails, mend the
 * code or begin format 2: the dump never changes.
 *
 * <p>The dump was written on a Redis whose clock began at 2100-01-01, a Friday. Stored time never moves back, so until
 * then each counter reads as it stood at its last write.
 */
class RedisFormatTest {
    private static final Instant START = Instant.parse("2100-01-01T00:00:00Z");
    private static final RedisServer REDIS = RedisServer.start();

    private static final Caller CALLER = new Caller() {
        @Override
        public String ip() {
            return "192.0.2.1";
        }

        @Override
        public String principal() {
            return "zo\u00eb";
        }

        @Override
        public String header(String name) {
            return name.equalsIgnoreCase("X-Team") ? "red" : "a key that is long enough to be digested, ".repeat(2);
        }

        @Override
        public String query(String name) {
            return "42";
        }
    };

    private static Limiter limiter;

    private static Path resource(String name) throws URISyntaxException {
        return Path.of(RedisFormatTest.class.getResource(name).toURI());
    }

    @BeforeAll
    static void start() throws URISyntaxException {
        limiter = Limiter.builder()
                .config(resource("format-1.yaml"))
                .redisUrl(REDIS.url())
                .redisTimeout(Duration.ofSeconds(20))
                .build();
    }

    @BeforeEach
    void load() throws URISyntaxException {
        REDIS.cli("flushall");
        assertThat(REDIS.load(resource("format-1.redis")).lines()).containsOnly("OK");
    }

    @AfterAll
    static void stop() {
        try (REDIS) {
            limiter.close();
        }
    }

    @ParameterizedTest(name = "{0}: {4}")
    @CsvSource(delimiter = '|', textBlock = """
            bucket           | 3               | PT3M    | PT48M   | 7 taken, and 1 more after 9 minutes
            leaky            | 0               | PT1.5S  | PT1.5S  | 1 taken
            granted          | 15              | PT0S    | PT0S    | 5 granted
            debt             | -3              | PT1H    | PT1H    | 8 recorded
            sliding          | 3               | PT7M30S | PT3H    | 8 taken, and 1 more after 75 minutes
            log              | 4               | PT40M   | PT1H20M | 2, 3 and 1 taken, 10 minutes apart
            slots            | 1               | PT1S    | PT1S    | 2 held
            calendar.daily   | 99              | P1D     | P1D     | 1 taken
            calendar.weekly  | 876543210987655 | P3D     | P3D     | 123456789012345 taken
            calendar.monthly | 7499999         | P31D    | P31D    | 2.500001 usd taken
            """)
    void everyCounterIsFoundAndReadWhole(String name, long free, Duration moreIn, Duration wholeAt, String history) {
        assertThat(limiter.usage(Call.to(name.split("\\.", 2)[0], CALLER)))
                .as(history)
                .filteredOn(usage -> usage.name().equals(name))
                .map(usage -> List.of(usage.quota() - usage.used(), usage.availableIn(), usage.resetsAt()))
                .containsExactly(List.of(free, moreIn, START.plus(wholeAt)));
    }

    /** Nodes of an earlier release read what this one writes. */
    @Test
    void aChargeAndItsRefundWriteTheSameBytesUnderTheSameNames() throws IOException, URISyntaxException {
        REDIS.cli("config", "resetstat");
        for (String policy : List.of("sliding", "log", "slots", "calendar")) {
            try (Permit permit = limiter.tryAcquire(Call.to(policy, CALLER))) {
                assertThat(permit.granted() && !permit.degraded()).as(policy).isTrue();
                permit.refund();
            }
            assertThat(limiter.usage(Call.to(policy, CALLER))).map(Usage::used).doesNotContain(0L);
        }

        List<String> dumped = Files.readAllLines(resource("format-1.redis"));
        assertThat(REDIS.cli("info", "commandstats")).contains("cmdstat_set");
        assertThat(counters())
                .containsExactlyInAnyOrderElementsOf(
                        dumped.stream().filter(line -> !line.contains("}:")).toList());
    }

    /** A bucket keeps the sum of its charges, so it alone is not the same after a refund. */
    @Test
    void aBucketIsWrittenFieldByField() {
        assertThat(limiter.tryAcquire(Call.to("bucket", CALLER)).remaining()).isEqualTo(2);

        String fields = "return { cmsgpack.unpack(redis.call('GET', KEYS[1])) }";
        long time = ChronoUnit.MICROS.between(Instant.EPOCH, START.plusSeconds(540));
        assertThat(REDIS.cli("eval", fields, "1", "headgate:1:{KqrJ}ylIn0wA1ysso1")
                        .lines()
                        .map(Long::valueOf))
                .containsExactly(0L, time, 539_999_999L, 8L, 1_800_000_000L, 9L, 10L);
    }

    @Test
    void aGrantOnALogIsOneEntryOfNegativeWeight() {
        Call call = Call.to("log", CALLER);
        limiter.grant(call.withCost(Cost.of("requests", 20)));

        assertThat(REDIS.cli("--no-raw", "get", "headgate:1:{YEYD}oWeGIGIgsHf4b"))
                .isEqualTo("\"\\x03\\xcf\\x00\\x0e\\x93'$\\x8aL\\x00\\xceG\\x86\\x8b\\xff\\xf2"
                        + "\\x00\\xe0;\\xf6O&-C\\x00\\x00\\x00\\x00\\x00\\x00,\\xc0\"");
        assertThat(limiter.usage(call)).map(Usage::remaining).containsExactly(24L);
    }

    /** The values under these names are of the kinds in the dump. */
    @Test
    void alertsPausesAnnotationsAndIpv6NetworksKeepTheirNames() throws InterruptedException, TimeoutException {
        REDIS.cli("flushall");
        Policy quota = Policy.named("quota")
                .key("ip")
                .limit(Limit.parse("2/h").withWarnAt(50))
                .build();
        Policy declared = Policy.named("declared").key("ip").limit("2/h").build();
        try (Limiter other = Limiter.builder()
                .policy(quota)
                .listener(new LimiterListener() {})
                .redisUrl(REDIS.url())
                .redisTimeout(Duration.ofSeconds(20))
                .build()) {
            other.gate("quota", "2001:db8::1").call(attempt -> {
                attempt.pause(Duration.ofSeconds(50));
                return null;
            });
            other.tryAcquire("quota", "2001:db8::2").close();
            assertThat(other.tryAcquire("quota", "2001:db8::3").granted()).isFalse();
            other.tryAcquire(Call.to(declared, CALLER)).close();

            await().untilAsserted(() -> assertThat(REDIS.cli("keys", "*}[^:]*").lines())
                    .as("those of the first release, and three more for each of the two alerts")
                    .hasSize(11)
                    .contains(
                            "headgate:1:{KqrJ}OVtfgS8eKIAqJ",
                            "headgate:1:{VH0L}JFsHqrwNI5_Xg",
                            "headgate:1:{VH0L}LmMIXR91cQkHP",
                            "headgate:1:{VH0L}YokSGUgUnr-QY",
                            "headgate:1:{VH0L}uQRyv2vX1P1qr"));
        }
    }

    private static Stream<String> counters() {
        return REDIS.cli("keys", "*}[^:]*").lines().map(key -> "SET " + key + " " + REDIS.cli("--no-raw", "get", key));
    }

    @Test
    void anAdjustmentThatWasAppliedIsKnownByItsId() {
        Meter bucket = Meter.of("bucket::b3600s", Meter.Kind.BUCKET, 10, 3_600_000_000L)
                .source("ip")
                .build();
        List<Step> steps = List.of(Step.record(bucket, CALLER.ip(), 1));
        try (RedisRemote remote = RedisRemote.open(RedissonRunner.forUrl(REDIS.url()), "headgate", 1_000)) {
            assertThat(remote.awaitConnection(Duration.ofMinutes(1))).isNull();
            assertThat(Stream.of(123_456_789L, 123_456_790L)
                            .map(id -> remote.apply(steps, id, 60_000_000).join())
                            .map(outcome -> outcome.readings().get(0).free()))
                    .containsExactly(3L, 2L);
        }
    }
}
