package dev.headgate.servlet.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.InvalidRequestException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.eclipse.jetty.util.ajax.JSON;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonBodyTest {
    private static Object read(String json, String path) {
        return new JsonBody(UTF_8.encode(json), List.of()).value(path);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"a":{"b":"x"},"b":"y"}            | a.b        | x
            {"items":[{"id":1},{"id":2}]}      | items.1.id | 2
            {"items":{"0":"x"}}                | items.0    | x
            [[true]]                           | 0.0        | true
            {"n":0.70e1,"n":7}                 | n          | 7
            {"n":1000}                         | n          | 1000
            {"n":-0.0}                         | n          | 0
            {"n":1e999999999}                  | n          | 1E+999999999
            {"other":1,"other":2,"a":"x"}      | a          | x
            {"a":null}                         | a          | null
            {"a":["x"]}                        | a          | null
            {"a":"x"}                          | a.b        | null
            {"a.b":"x"}                        | a.b        | null
            "x"                                | a          | null
            """)
    void aPathLeadsToOneSpellingOfAScalar(String json, String path, String value) {
        assertThat(String.valueOf(read(json, path))).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " ",
                "{",
                "{\"a\":{\"b\":1}",
                "{\"a\":{\"b\":1},\"a\":{}}",
                "{\"a\":{\"b\":1,\"b\":null}}",
                "{\"z\":\"\\q\"}",
                "{'a':1}",
                "{\"a\":{\"b\":1e99999999999}}",
                "{} /**/"
            })
    void whatDoesNotParseWholeOrIsGivenTwiceIsInvalid(String json) {
        assertThatThrownBy(() -> read(json, "a.b")).isInstanceOf(InvalidRequestException.class);
    }

    /** Jetty's parser is the application here. */
    @Test
    void aDamagedBodyIsRefusedOrReadAsTheApplicationReadsIt() {
        Random random = new Random(1);
        String pieces = "{}[]\":,\\ ab1";
        int compared = 0;
        for (int round = 0; round < 20_000; round++) {
            StringBuilder json = new StringBuilder(
                    "{\"b\":[{\"a\":1},\"a\"],\"a\":{\"a\":\"b\",\"b\":\"ab\"},\"1\":{\"b\":\"\\\"\"}}");
            for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
                int at = random.nextInt(json.length());
                json.replace(
                        at,
                        at + random.nextInt(2),
                        random.nextBoolean() ? "" : String.valueOf(pieces.charAt(random.nextInt(pieces.length()))));
            }
            Object value;
            try {
                value = read(json.toString(), "a.b");
            } catch (InvalidRequestException refused) {
                continue;
            }
            Object expected = new JSON().fromJSON(json.toString()) instanceof Map<?, ?> outer
                            && outer.get("a") instanceof Map<?, ?> inner
                    ? inner.get("b")
                    : null;
            assertThat(value).as("%s", json).isEqualTo(expected);
            compared++;
        }
        assertThat(compared).isGreaterThan(1_000);
    }
}
