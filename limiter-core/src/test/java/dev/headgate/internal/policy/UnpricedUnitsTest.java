package dev.headgate.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.testing.LogCapture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnpricedUnitsTest {
    @TempDir
    Path folder;

    private List<String> logOf(String policy) throws IOException {
        Path file = Files.writeString(folder.resolve("headgate.yaml"), "policies: { login: { " + policy + " } }");
        try (LogCapture log = new LogCapture()) {
            Limiter.builder().config(file).build().close();
            return log.lines().stream().filter(line -> line.contains("login")).toList();
        }
    }

    @Test
    void aWordForRequestsThatNothingWouldChargeIsPointedOut() throws IOException {
        assertThat(logOf("match: POST /login, limit: 5 attempts/15m"))
                .singleElement()
                .asString()
                .startsWith("WARN")
                .contains("cost: { attempts: 1 }");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "match: /login, limit: 5 attempts/15m, cost: { attempts: 1 }",
                "limit: 5 attempts/15m",
                "match: /login, limits: { a: 5/s, b: 9 tokens/s, c: 1 usd/day, d: 2 concurrent, e: unlimited }"
            })
    void aUnitThatHasACostOrIsUsuallySettledIsNot(String policy) throws IOException {
        assertThat(logOf(policy)).isEmpty();
    }
}
