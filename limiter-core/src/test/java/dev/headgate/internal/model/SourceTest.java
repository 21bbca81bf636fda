package dev.headgate.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "Cookie: sid; cookie:sid",
                "JSON:items.0.id; json:items.0.id",
                "form:user[email]; form:user[email]",
                "claim:https://example.com/org; claim:https://example.com/org",
                "Lower ( form:Name ); lower(form:Name)",
                "number(lower(query:a(b))); number(lower(query:a(b)))",
                "lower(ip); ip",
                "METHOD + Path + host | Basic-User; method + path + host | basic-user"
            })
    void eachSourceHasOneSpelling(String typed, String canonical) {
        assertThat(KeyExpression.parse(typed).bind(Set.of())).hasToString(canonical);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "lower(principal | ip); takes one source",
                "lower(); takes one source",
                "lowercase(principal); did you mean \"lower\"",
                "json:$.model; json:items.0.id",
                "json:items[0].id; json:items.0.id",
                "json:/model; json:items.0.id",
                "json:a..b; json:items.0.id",
                "host:a; takes no name",
                "cokie:sid; did you mean \"cookie\"",
                "role:; needs a name",
                "role; did you mean \"role:NAME\"",
                "basic_user; did you mean \"basic-user\""
            })
    void aSlipIsRefusedWithItsCure(String typed, String cure) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> KeyExpression.parse(typed).checkResolvers(Set.of()))
                .withMessageContaining(cure);
    }

    @ParameterizedTest
    @ValueSource(strings = {"method", "path", "host", "basic-user", "role", "json", "lower", "not"})
    void aResolverKeepsItsName(String name) {
        assertThat(Source.parse(name).bind(Set.of(name)).kind()).isEqualTo(Source.Kind.RESOLVER);
    }

    @Test
    void lowerGivesAnAccountOneSpelling() {
        assertThat(List.of(
                        " Ann@Example.com",
                        "\uff21nn@example.com\t",
                        "\u00a0ANN@EXAMPLE.COM\u0000",
                        " ".repeat(5_000) + "ann@example.com"))
                .allMatch(name -> Normalisation.LOWER.apply(name).equals("ann@example.com"));
        assertThat(Normalisation.LOWER.apply("E\u0301")).isEqualTo("\u00e9");
        assertThat(Normalisation.LOWER.apply("\u0131nfo")).as("another account").isNotEqualTo("info");
        assertThat(Normalisation.LOWER.apply("a" + "\ud801\udc00".repeat(2_000)))
                .isEqualTo("a" + "\ud801\udc28".repeat(2_000));
    }

    @ParameterizedTest
    @CsvSource({
        "7, 7",
        "007, 7",
        "+7, 7",
        "0x7, 7",
        "0X1f, 31",
        "'#10', 16",
        "' 1 0 ', 10",
        "\u0667, 7",
        "-07, -7",
        "-0x10, -16",
        "-0, 0",
        "010, 10",
        "099999999999999999999999, 99999999999999999999999",
        "7a, 7a",
        "0x, 0x",
        "+, +",
        "7.0, 7.0",
        "--7, --7"
    })
    void numberGivesAWholeNumberOneSpelling(String text, String canonical) {
        assertThat(Normalisation.NUMBER.apply(text)).isEqualTo(canonical);
    }

    @Test
    void whateverJavaReadsAsALongIsThatNumber() {
        Random random = new Random(1);
        int numbers = 0;
        for (int round = 0; round < 20_000; round++) {
            String text = Fuzz.text(random, 5, "0", "0", "1", "9", "-", "+", "0x", "f", "\u0663", "\uff15");
            String normal = Normalisation.NUMBER.apply(text);
            assertThat(Normalisation.NUMBER.apply(normal)).as(text).isEqualTo(normal);
            if (text.matches("[-+]?\\p{Nd}+|-?0x\\p{XDigit}+")) {
                assertThat(normal)
                        .as(text)
                        .isEqualTo(String.valueOf(text.contains("x") ? Long.decode(text) : Long.valueOf(text)));
                numbers++;
            }
        }
        assertThat(numbers).isGreaterThan(1_000);
    }

    @Test
    void anyTextIsRefusedOrReadsBackAsItIsWritten() {
        Random random = new Random(2);
        int read = 0;
        for (int round = 0; round < 20_000; round++) {
            String text = Fuzz.text(
                    random, 6, "lower(", "number(", ")", "(", "json:", "header:", "path", "ip", "role:", "a", "B", ".",
                    "0", " ", "|", "+", ":", "\u200b", "\ud800", "\n");
            KeyExpression key = Fuzz.orNull(() -> KeyExpression.parse(text));
            if (key != null) {
                assertThat(KeyExpression.parse(key.toString())).as(text).isEqualTo(key);
                read++;
            }
        }
        assertThat(read).isGreaterThan(1_000);
    }
}
