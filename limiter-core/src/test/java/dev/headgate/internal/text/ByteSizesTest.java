package dev.headgate.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ByteSizesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "1MiB",
                "1 MB",
                "1m",
                "1mb",
                "1024KiB",
                "1024 kB",
                "1,048,576",
                "1048576 bytes",
                "1_048_576B",
                "1.0Mi"
            })
    void aSizeIsReadAsPeopleWriteIt(String typed) {
        assertThat(ByteSizes.parse(typed)).isEqualTo(1 << 20);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "large|not a size",
                "1 Mbit|not a size",
                "MiB|not a size",
                "1.5|whole number",
                "1,5MB|ambiguous",
                "-1|negative"
            })
    void anythingElseIsRefusedWithItsCause(String typed, String cause) {
        assertThatThrownBy(() -> ByteSizes.parse(typed)).hasMessageContaining(cause);
    }
}
