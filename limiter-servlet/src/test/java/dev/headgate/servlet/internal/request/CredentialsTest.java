package dev.headgate.servlet.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialsTest {
    @ParameterizedTest
    @CsvSource({
        "Basic YW5uOmtleQ, Basic YW5uOmtleQ==",
        "Basic YW5uOmtleQ=, Basic YW5uOmtleQ==",
        "BASIC YW5uOmtlef==, Basic YW5uOmtleQ==",
        "Basic YW5u Omtl.eQ==junk, Basic YW5uOmtleQ==",
        "Basic asO8cmdlbjp4eQ, Basic asO8cmdlbjp4eQ==",
        "Basic YTr8/A, Basic YTr8/A==",
        "Basic OnRva2VuMQ, Basic OnRva2VuMQ==",
        "Basic YTo-Pz8_, Basic YTo+Pz8/",
        "Basic YTo+Pz8/A, Basic YTo+Pz8/"
    })
    void anotherSpellingBecomesTheUsualOne(String spelling, String usual) {
        assertThat(Credentials.canonical(spelling)).isEqualTo(usual);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"Basic YW5uOmtleQ==", "Basic /zr+", "Basic key-1", "Basic", "Basic =", "Bearer YW5uOmtleR", ""})
    void theUsualSpellingAndWhatIsNoUserAndPasswordKeepTheirCounters(String value) {
        assertThat(Credentials.canonical(value)).isEqualTo(value);
    }

    /** In turn: a control byte in the password, a delete in the name, a name that is no UTF-8, and one with U+0085. */
    @ParameterizedTest
    @ValueSource(strings = {"Basic YTpiAQ", "Basic YX86Yg", "Basic /zr+/g", "Basic woU6Yg"})
    void aColonAmongBytesThatAreNoTextMakesNoCredential(String value) {
        assertThat(Credentials.canonical(value)).isEqualTo(value);
    }

    @Test
    void plainUuidKeysKeepTheirCounters() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            String value = "Basic " + new UUID(random.nextLong(), random.nextLong());
            assertThat(Credentials.canonical(value)).isEqualTo(value);
        }
    }
}
