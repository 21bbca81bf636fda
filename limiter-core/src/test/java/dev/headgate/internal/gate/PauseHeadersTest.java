package dev.headgate.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PauseHeadersTest {
    /** 1,800,000,000 seconds from the epoch, and a Friday. */
    private static final Instant NOW = Instant.parse("2027-01-15T08:00:00Z");

    private static long millis(int status, String lines) {
        Map<String, List<String>> headers = new HashMap<>();
        for (String line : lines.split(" & ", -1)) {
            String[] field = line.split(":", 2);
            headers.computeIfAbsent(field[0], name -> new ArrayList<>()).add(field[1]);
        }
        return PauseHeaders.read(status, headers, NOW).toMillis();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            429 |   7000 | Retry-After: 7
            503 |   1500 | retry-after: 1.5
            403 |   7000 | Retry-After: 7
            429 |    250 | Retry-After: 1 & Retry-After-Ms: 250
            429 |   1000 | Retry-After: 1 & Retry-After-Ms: soon
            429 |  30000 | Retry-After: Fri, 15 Jan 2027 08:00:30 GMT
            429 |  30000 | Retry-After: Friday, 15-Jan-27 08:00:30 GMT
            429 |  30000 | Retry-After: Fri Jan 15 08:00:30 2027
            429 |  10000 | Retry-After: Fri, 15 Jan 2027 09:00:30 GMT & Date: Fri, 15 Jan 2027 09:00:20 GMT
            429 |      0 | Retry-After: Fri, 15 Jan 2027 07:00:00 GMT
            429 |      0 | Retry-After: 0 & X-RateLimit-Reset: 9
            202 |      0 | Retry-After: 7
            413 |      0 | Retry-After: 7
            429 |   5000 | RateLimit: "rate";r=0;t=5, "daily";r=9;t=4000
            429 |   8000 | RateLimit: "a";r=0;t=5 & RateLimit: "b"; t=8; r=0
            429 |      0 | RateLimit: "x;r=0;t=9;";r=3;t=5
            429 |   5000 | RateLimit: "rate";a=0;w=5, "daily";a=9;w=4000
            200 |   8000 | RateLimit: "old";r=0;t=5, "new";w=8;a=0
            200 |      0 | RateLimit: "rate";a=1;w=5 & RateLimit-Policy: "rate";q=0;w=60
            429 |   6000 | RateLimit: limit=10, remaining=0, reset=6
            429 |   2000 | Retry-After: 2 & RateLimit: "rate";r=0;t=5
            200 |   5000 | RateLimit: "rate";r=0;t=5
            200 |      0 | RateLimit: "rate";r=0;t=1
            200 |      0 | RateLimit: "rate";r=1;t=5
            429 |   9000 | RateLimit-Remaining: 0 & RateLimit-Reset: 9
            429 |  12000 | X-RateLimit-Reset: 1800000012
            429 |    340 | X-Rate-Limit-Reset: 1800000000340
            503 |      0 | X-RateLimit-Reset: 1800000012
            403 |  12000 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1800000012
            403 |      0 | X-RateLimit-Remaining: 8 & X-RateLimit-Reset: 1800000012
            200 |      0 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1800000012
            429 |  62500 | x-ratelimit-remaining-tokens: 0 & x-ratelimit-reset-tokens: 1m2.5s
            429 |     20 | x-ratelimit-reset-requests: 20ms & x-ratelimit-remaining-tokens: 5 & x-ratelimit-reset-tokens: 6m0s
            429 |   4000 | anthropic-ratelimit-tokens-remaining: 0 & anthropic-ratelimit-tokens-reset: 2027-01-15T08:00:04Z
            """)
    void readsWhatUpstreamsSend(int status, long millis, String headers) {
        assertThat(millis(status, headers)).isEqualTo(millis);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "-5", "+5", "NaN", "Infinity", "1e9", "0x10", "5d", "5, 6", "soon", "\"", "Fri, 45 Jan 2027"
            })
    void nonsenseIsIgnored(String value) {
        for (String start : List.of("Retry-After:", "retry-after-ms:", "X-RateLimit-Reset:", "RateLimit: a;r=0;t=x")) {
            assertThat(millis(429, start + value)).as(start).isZero();
        }
    }

    @Test
    void aHugeNumberIsALongPauseAndAHugeHeaderIsIgnored() {
        assertThat(millis(429, "Retry-After: " + "9".repeat(400))).isGreaterThan(86_400_000);
        assertThat(millis(429, "RateLimit: \"" + "a".repeat(2_000) + "\";r=0;t=5"))
                .isEqualTo(5_000);
        assertThat(millis(429, "Retry-After: " + "9".repeat(100_000))).isZero();
    }
}
