package dev.headgate.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PauseBodiesTest {
    static final String SECONDARY_LIMIT = "{\"message\": \"You have exceeded a secondary rate limit. Please wait.\"}";

    static String retryInfo(String delay) {
        return """
                {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": [
                  {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "PerMinute"}]},
                  {"@type": "type.googleapis.com/google.rpc.RetryInfo",
                   "retryDelay": "%s"}]}}""".formatted(delay);
    }

    @ParameterizedTest
    @CsvSource({
        "429, 37s, 37000",
        "429, 34.074824224s, 34074",
        "503, 0.05s, 50",
        "400, 37s, 0",
        "429, -5s, 0",
        "429, 5, 0",
        "429, soon, 0"
    })
    void readsGooglesRetryDelay(int status, String delay, long millis) {
        assertThat(PauseBodies.read(status, retryInfo(delay)).toMillis()).isEqualTo(millis);
        assertThat(PauseBodies.read(status, "[" + retryInfo(delay) + "]").toMillis())
                .isEqualTo(millis);
    }

    @ParameterizedTest
    @CsvSource({"403, 60", "429, 60", "422, 0", "500, 0"})
    void gitHubsSecondaryLimitAsksForAMinute(int status, long seconds) {
        assertThat(PauseBodies.read(status, SECONDARY_LIMIT)).hasSeconds(seconds);
    }

    @Test
    void aDelayOutsideARetryInfoAndTextThatAnErrorRepeatsAskForNothing() {
        assertThat(PauseBodies.read(429, "{\"retryDelay\": \"5s\"}")).isZero();
        for (String sent : new String[] {retryInfo("5s"), SECONDARY_LIMIT}) {
            String error = "{\"message\": \"No access to " + sent.replace("\"", "\\\"") + "\"}";
            assertThat(PauseBodies.read(403, error)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "{}", "[", " ", "\"message\" "})
    void theLargestBodyIsReadToItsEnd(String filler) {
        String body = filler.repeat(ErrorBody.MAX_BYTES / filler.length()) + retryInfo("5s");
        assertThat(PauseBodies.read(429, body)).isEqualTo(Duration.ofSeconds(5));
    }
}
