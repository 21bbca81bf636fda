package dev.headgate;

import static dev.headgate.internal.api.Bridge.API;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Period;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "100/min",
                "100/minute",
                "100 per minute",
                "100 / 1m",
                "100/60s",
                "100/MIN",
                "100r/m",
                "100 requests/min",
                "100/PT1M",
                "100 req/min",
                "100 calls a minute",
                "100 every 60 seconds",
                "100rpm",
                "100 RPM",
                " 100/min ",
                "100\u00a0/\u00a0min",
                "\uff11\uff10\uff10\uff0fmin",
                "100/min\u200b",
                "100.0/min",
                "100/60000ms",
                "0.1k/min",
                "100/min burst 100",
                "100/min token-bucket"
            })
    void aHundredAMinuteHasManySpellings(String text) {
        assertThat(Limit.parse(text))
                .isEqualTo(Limit.of(100, Duration.ofMinutes(1)))
                .hasSameHashCodeAs(Limit.of(100, "1m"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "10k/day",
                "10K/day",
                "10_000/day",
                "10,000/day",
                "10 000/day",
                "10'000/d",
                "10000 daily",
                "1e4/P1D"
            })
    void tenThousandADayHasManySpellings(String text) {
        assertThat(Limit.parse(text)).isEqualTo(Limit.of(10_000, Period.ofDays(1)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"2 concurrent", "2 Concurrent", "2concurrent", "2 concurrent requests", "2 calls concurrently"})
    void twoAtOnceHasManySpellings(String text) {
        assertThat(Limit.parse(text)).isEqualTo(Limit.concurrent(2)).isNotEqualTo(Limit.parse("2/s"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0.5/s                          | 1 request per 2 seconds
            1/2s                           | 1 request per 2 seconds
            1.5/s                          | 3 requests per 2 seconds
            0/min                          | 0 requests per minute
            1/s burst 5                    | 1 request per second burst 5
            1/s, burst=5                   | 1 request per second burst 5
            5/15m Sliding_Log              | 5 requests per 15 minutes (sliding-log)
            50/s leaky-bucket burst 2 exact| 50 requests per second burst 2 (leaky-bucket, exact)
            20k tokens/min                 | 20000 tokens per minute
            2M Tokens per day              | 2000000 tokens per day
            $10/month                      | 10 usd per month
            10.50 EUR/month                | 10.5 eur per month
            0.000001 usd/h                 | 0.000001 usd per hour
            1.2340 usd/h                   | 1.2340 usd per hour
            7/1h30m                        | 7 requests per 90 minutes
            7/14d                          | 7 requests per 2 weeks
            7/year                         | 7 requests per year
            1e15/366d                      | 1000000000000000 requests per 366 days
            1k concurrent exact            | 1000 concurrent (exact)
            Unlimited                      | unlimited
            """)
    void aLimitIsShownInWordsThatReadBack(String text, String words) {
        assertThat(Limit.parse(text)).hasToString(words).isEqualTo(Limit.parse(words));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            5/1M                       | is ambiguous; write "1min" for minutes or "1month" for months
            1.000/day                  | is ambiguous, since a point can also group thousands; write 1000 or 1
            1,5/s                      | did you mean "1.5"?
            5B/day                     | write "billion" or "bytes"
            \u00a55/day                | write "jpy" or "cny"
            5tpm                       | write "5 tokens/m" or "5/m"
            10/minuet                  | unknown window "minuet" in "10/minuet"; did you mean "minute"?
            10 reqests/min             | did you mean "requests"?
            10 tokns/min               | did you mean "tokens"?
            10/min brust 5             | did you mean "burst"?
            10/min slidng-log          | did you mean "sliding-log"?
            unlimted                   | did you mean "unlimited"?
            2 concurent                | did you mean "concurrent"?
            2 concurrent/min           | has no unit and no window
            2 tokens concurrent        | has no unit and no window
            2.5 concurrent             | not a whole number
            -1 concurrent              | cannot be negative
            2m concurrent              | from 0 to 1000000
            2 concurrent burst 3       | has no algorithm, burst or unit
            100                        | has no window
            100/60                     | has no unit
            -1/min                     | for no limit, write "unlimited"
            10/min/user                | more than one "/"
            10/min burst               | "burst" needs a number
            10/min burst 0             | must be more than 0
            10/min burst 2 burst 3     | the burst is given twice
            10/min burst 2 sliding-log | sliding-log has no burst
            10 usd/h burst 2 eur       | the burst is in eur
            10/0s                      | from 1 ms to 366 days
            10/367d                    | from 1 ms to 366 days
            10/13 months               | up to 12 months
            1000000000000001/s         | cannot be more than 1000000000000000
            0.0000001 usd/h            | more than six decimals
            """)
    void whatIsAmbiguousUnknownOrOutOfRangeSaysWhy(String text, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> Limit.parse(text)).withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({
        "5/h, TOKEN_BUCKET, 5",
        "5/24h, TOKEN_BUCKET, 5",
        "5/day, FIXED_WINDOW, 5",
        "5/week, FIXED_WINDOW, 5",
        "5/month, FIXED_WINDOW, 5",
        "5/day burst 2, TOKEN_BUCKET, 2",
        "5/s leaky-bucket, LEAKY_BUCKET, 1",
        "0/s burst 5, TOKEN_BUCKET, 0",
        "5 usd/h, TOKEN_BUCKET, 5000000"
    })
    void theAlgorithmAndBurstHaveDefaults(String text, Algorithm algorithm, long burst) {
        assertThat(Limit.parse(text).algorithm()).isEqualTo(algorithm);
        assertThat(Limit.parse(text).burst()).isEqualTo(burst);
    }

    @ParameterizedTest
    @CsvSource({
        "100/day, 80, 80",
        "3/day, 50, 2",
        "1/s burst 10, 80, 8",
        "10 usd/month, 1, 100000",
        "0/s, 80, 0",
        "1e15/day, 100, 1000000000000000",
        "5 concurrent, 80, 4",
        "unlimited, 80, 0"
    })
    void theWarningIsAShareOfTheBurstRoundedUp(String text, int percent, long used) {
        assertThat(API.unwrap(Limit.parse(text)).warnAtUsed()).isZero();
        assertThat(API.unwrap(Limit.parse(text).withWarnAt(percent)).warnAtUsed())
                .isEqualTo(used);
    }

    @Test
    void onlySlotsExpire() {
        assertThat(Limit.concurrent(2).expiresAfter()).hasSeconds(30);
        assertThat(Limit.concurrent(2).withExpiresAfter(Duration.ofMillis(100)).expiresAfter())
                .hasMillis(100);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limit.concurrent(2).withExpiresAfter(Duration.ofMillis(99)))
                .withMessageContaining("from 100 milliseconds to 24 hours");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limit.parse("2/s").withExpiresAfter(Duration.ofSeconds(1)));
    }

    @Test
    void anotherUnitKeepsTheNumbers() {
        assertThat(Limit.parse("10/h burst 2").withWarnAt(50).withUnit("USD"))
                .isEqualTo(Limit.parse("10 usd/h burst 2").withWarnAt(50));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Limit.concurrent(2).withUnit("tokens"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            5/15m sliding-log     | 50/h                 | 50/h sliding-log
            5/15m sliding-log     | 50/h fixed-window    | 50/h fixed-window
            5/15m sliding-log     | 50/15m burst 9       | 50/15m burst 9
            5/s leaky-bucket      | 50/s burst 9         | 50/s burst 9 leaky-bucket
            1/s burst 5           | 100/s                | 100/s
            100/day burst 10      | 10k/day              | 10k/day token-bucket
            100/day               | 10/s                 | 10/s
            10/s exact            | 100/day              | 100/day exact
            10/s exact            | unlimited            | unlimited
            unlimited             | 100/day              | 100/day
            10/s sliding-log      | 2 concurrent         | 2 concurrent
            """)
    void anOverrideInheritsWhatItLeavesUnsaid(String base, String override, String result) {
        assertThat(overriding(Limit.parse(override), Limit.parse(base))).isEqualTo(Limit.parse(result));
    }

    @Test
    void theWarningAndExpiryPassThroughAPlanToACustomer() {
        Limit base = Limit.concurrent(2)
                .withWarnAt(80)
                .withExpiresAfter(Duration.ofSeconds(5))
                .withExact(true);
        Limit plan = overriding(Limit.concurrent(10).withExact(false), base);

        assertThat(overriding(Limit.concurrent(100).withWarnAt(90), plan))
                .isEqualTo(Limit.concurrent(100).withWarnAt(90).withExpiresAfter(Duration.ofSeconds(5)));
        assertThat(API.unwrap(plan).warnAtUsed()).isEqualTo(8);
    }

    @Test
    void anyTextIsEitherRefusedOrALimitThatReadsBack() {
        List<String> amounts =
                List.of("1", "0", "10", "2.5", "1,000", "1.000", "7k", "$", "1e15", "1e-9", "-", ".", "3m");
        List<String> others = List.of(
                "/",
                "/",
                " per ",
                " ",
                "s",
                "min",
                "M",
                "day",
                "month",
                "PT1M",
                " tokens",
                " usd",
                " burst ",
                " exact",
                " leaky-bucket",
                " concurrent",
                "(",
                ",",
                "2",
                "0.5");
        Random random = new Random(1);
        int read = 0;
        for (int i = 0; i < 20_000; i++) {
            StringBuilder text = new StringBuilder(amounts.get(random.nextInt(amounts.size())));
            random.ints(1 + random.nextInt(5), 0, others.size()).forEach(at -> text.append(others.get(at)));
            Limit limit;
            try {
                limit = Limit.parse(text.toString());
            } catch (IllegalArgumentException e) {
                assertThat(e).as("%s", text).isExactlyInstanceOf(IllegalArgumentException.class);
                continue;
            }
            assertThat(Limit.parse(limit.toString())).as("%s", text).isEqualTo(limit);
            read++;
        }
        assertThat(read).isGreaterThan(200);
    }

    private static Limit overriding(Limit override, Limit base) {
        return API.wrap(API.unwrap(override).overriding(API.unwrap(base)));
    }
}
