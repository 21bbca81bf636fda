package dev.headgate.servlet.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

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
}
