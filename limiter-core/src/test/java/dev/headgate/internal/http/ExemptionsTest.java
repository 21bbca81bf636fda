package dev.headgate.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExemptionsTest {
    @Test
    void routesAndAddressesShareOneList() {
        Exemptions exempt = Exemptions.parse(List.of("GET /healthz", "10.1.0.0/16", "fd00::/8", "/static/**"));
        assertThat(exempt.covers("HEAD", List.of("healthz"))).isTrue();
        assertThat(exempt.covers("POST", List.of("healthz"))).isFalse();
        assertThat(exempt.covers("POST", List.of("static", "a"))).isTrue();
        assertThat(exempt.covers(IpAddress.parse("10.1.2.3"))).isTrue();
        assertThat(exempt.covers(IpAddress.parse("fd12::1"))).isTrue();
        assertThat(exempt.covers(IpAddress.parse("10.2.0.0"))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"healthz, neither a route nor", "GET healthz, must start with", "10.1.0/16, not an IP address"})
    void aBadEntryIsExplainedAsWhatItResembles(String entry, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Exemptions.parse(List.of(entry)))
                .withMessageContaining(message);
    }
}
