package dev.headgate.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headgate.internal.http.IpAddress;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionTest {
    private static Condition parse(String text) {
        return ConditionParser.parse(text).bind(Set.of("tenant", "not", "notes"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "principal; ann; true",
                "principal; ; false",
                "not principal; ann; false",
                "NOT  principal; ; true",
                "!principal; ; true",
                "notes; a; true",
                "not; a; true",
                "not not; a; false",
                "tenant = a | b; B; true",
                "tenant = a | b; ab; false",
                "tenant = a; ; false",
                "tenant = *; ; false",
                "tenant != a | b; b; false",
                "tenant != a | b; c; true",
                "tenant!=a; ; true",
                "not tenant = a; ; true",
                "tenant == a; a; true",
                "tenant\u00a0\uff1d\u00a0a\u200b; a; true",
                "tenant = 'a' | \"b\"; b; true",
                "tenant = *bot* | *crawler*; Mozilla (ExampleBot/2); true",
                "tenant = gpt-5*; gpt-5; true",
                "tenant = gpt-5*; my-gpt-5; false",
                "tenant = a*a; a; false",
                "tenant = a\\*; a*; true",
                "tenant = a\\*; ab; false",
                "tenant = a\\|b; a|b; true",
                "tenant = a\\|b; a; false",
                "tenant = a\\\\ | b; a\\; true",
                "tenant = CORP\\ann; corp\\ann; true",
                "tenant = *KHTML, like Gecko*; (KHTML, like Gecko); true",
                "tenant = YQ==; yq==; true",
                "tenant = \"a = b\"; a = b; true",
                "tenant = \u00c9*; \u00e9t\u00e9; true",
                "method = GET; HEAD; true",
                "method != get; HEAD; false",
                "method = HEAD; GET; false",
                "tenant = GET; HEAD; false"
            })
    void holdsAsItReads(String condition, String value, boolean holds) {
        assertThat(parse(condition).holdsFor(value == null ? List.of() : List.of(value)))
                .isEqualTo(holds);
    }

    @Test
    void aListEqualsWhatAnyOfItsItemsDoes() {
        assertThat(parse("claim:groups = staff").holdsFor(List.of("users", "Staff")))
                .isTrue();
        assertThat(parse("claim:groups != staff").holdsFor(List.of("users", "Staff")))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "10.1.2.3, true",
        "11.0.0.1, false",
        "192.0.2.7, true",
        "2001:db8::5, true",
        "2001:db8::6, false",
        "::ffff:10.0.0.1, true"
    })
    void theValuesOfIpAreAddressesAndRanges(String address, boolean listed) {
        String values = " 10.0.0.0/8 | 192.0.2.7 | 2001:db8::5";
        assertThat(parse("ip =" + values).holdsAt(IpAddress.parse(address))).isEqualTo(listed);
        assertThat(parse("ip !=" + values).holdsAt(IpAddress.parse(address))).isEqualTo(!listed);
        assertThat(parse("ip !=" + values).holdsAt(null)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "= a; starts with a source",
                "tenant =; a value is missing",
                "tenant = a || b; a value is missing",
                "tenant = ''; a value is missing",
                "principal and role:admin; in a list",
                "principal, role:admin; in a list",
                "principal | tenant; in a list",
                "method = GET and path = /a; in a list",
                "tenant = a, role:admin; in a list",
                "tenant = a && b; in a list",
                "tenant =~ bot; not a regular expression",
                "tenant ~ bot; not a regular expression",
                "tenant = .*bot.*; not a regular expression",
                "tenant = ^bot; not a regular expression",
                "json:n >= 5; compares with =",
                "tenant in (a); compares with =",
                "tenant = [a, b]; no brackets",
                "tenant = \u201ca\u201d; needs no quotes",
                "tenant = \"a | b\"; needs no quotes",
                "method = GET, POST; GET | POST",
                "path = api/*; start with \"/\"",
                "path = /users/{id}; * for a variable",
                "path = /a/; a last",
                "host = a.test:80; no scheme or port",
                "ip = 10.*; not an IP address",
                "role:admin = true; has no value",
                "global; cannot be a condition",
                "principle; did you mean \"principal\"",
                "role = admin; role:NAME"
            })
    void whatWouldNeverHoldIsRefusedWithItsCure(String condition, String cure) {
        assertThatIllegalArgumentException().isThrownBy(() -> parse(condition)).withMessageContaining(cure);
    }

    @Test
    void matchingAgreesWithARegularExpression() {
        Random random = new Random(3);
        int matched = 0;
        for (int round = 0; round < 20_000; round++) {
            String value = "a" + Fuzz.text(random, 5, "a", "B", "*", "*", "\\*", "\\|");
            String text = "A" + Fuzz.text(random, 6, "a", "A", "b", "*", "|");
            boolean expected = text.matches("(?i)" + value.replaceAll("(?<!\\\\)\\*", ".*"));
            assertThat(parse("tenant = " + value).holdsFor(List.of(text)))
                    .as("%s on %s", value, text)
                    .isEqualTo(expected);
            matched += expected ? 1 : 0;
        }
        assertThat(matched).isBetween(2_000, 18_000);
    }

    @Test
    void manyStarsDoNotMakeMatchingGoBack() {
        Condition condition = parse("tenant = " + "*a".repeat(500) + "*b*");

        assertThat(condition.holdsFor(List.of("a".repeat(1_000_000)))).isFalse();
    }

    @Test
    void anyTextIsRefusedOrCanBeAsked() {
        Random random = new Random(4);
        int read = 0;
        for (int round = 0; round < 20_000; round++) {
            String text = Fuzz.text(random, 2, "not ", "!", "tenant", "tenant", "ip", "path", "lower(", "header:a", ")")
                    + Fuzz.text(
                            random, 6, "=", " = ", "!=", "\uff1d", "|", "\\", "*", "a", "/", "\"", "'", " ", "::1",
                            "\u200b", "\ud800", "\n");
            Condition condition = Fuzz.orNull(() -> parse(text));
            if (condition != null) {
                assertThat(condition.holdsFor(List.of())).as(text).isEqualTo(condition.isNegated());
                assertThat(parse(condition.toString()).holdsFor(List.of("a")))
                        .as(text)
                        .isEqualTo(condition.holdsFor(List.of("a")));
                read++;
            }
        }
        assertThat(read).isGreaterThan(500);
    }
}
