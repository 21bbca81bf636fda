package dev.headgate.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitTextTest {
    @ParameterizedTest
    @CsvSource({
        "PT0.0001S, 1 ms",
        "PT1S, 1 second",
        "PT1.5S, 1500 ms",
        "PT2.001S, 3 seconds",
        "PT119S, 119 seconds",
        "PT2M, 2 minutes",
        "PT17H16M, 18 hours",
        "P6DT1S, 7 days"
    })
    void aWaitIsRoundedUp(Duration wait, String words) {
        assertThat(WaitText.inWords(wait)).isEqualTo(words);
    }
}
