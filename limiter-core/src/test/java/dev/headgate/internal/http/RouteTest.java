package dev.headgate.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteTest {
    private static List<String> path(String text) {
        return Arrays.stream(text.split("/")).filter(s -> !s.isEmpty()).toList();
    }

    @ParameterizedTest
    @CsvSource({
        "/, GET, /, true",
        "/, GET, /a, false",
        "/**, GET, /, true",
        "/api/**, GET, /api, true",
        "/api/**, GET, /api/a/b, true",
        "/api/**, GET, /apix, false",
        "/api/*, GET, /api/a, true",
        "/api/*, GET, /api, false",
        "/api/*, GET, /api/a/b, false",
        "/**/*.pdf, GET, /a/b/c.pdf, true",
        "/**/*.pdf, GET, /a/b.pdf/c, false",
        "/ab*ba, GET, /aba, false",
        "//api/, GET, /api, true",
        "/caf%C3%A9/a+b, GET, /café/a+b, true",
        "/api, GET, /API, false",
        "post   /login, POST, /login, true",
        "POST /login, GET, /login, false",
        "GET /a, HEAD, /a, true",
        "HEAD /a, GET, /a, false"
    })
    void matches(String route, String method, String path, boolean expected) {
        assertThat(Route.parse(route).match(method, path(path)) != null).isEqualTo(expected);
    }

    @Test
    void variablesTakeTheirPartOfThePath() {
        Route route = Route.parse("/**/{org}/models/{model}:generate");
        assertThat(route.variables()).containsExactly("org", "model");
        assertThat(route.match("POST", path("/v1/models/acme/models/large:generate")))
                .isEqualTo(Map.of("org", "acme", "model", "large"));
    }

    @Test
    void aLongPathDoesNotBlowUpAPatternWithManyWildcards() {
        assertThat(Route.parse("/**/a".repeat(20) + "/b").match("GET", Collections.nCopies(4000, "a")))
                .isNull();
    }

    @Test
    void agreesWithARegularExpression() {
        Random random = new Random(1);
        List<String> pieces = List.of("/a", "/b", "/*", "/**");
        List<String> expressions = List.of("/a", "/b", "/[ab]", "(/[ab])*");
        for (int round = 0; round < 5000; round++) {
            StringBuilder route = new StringBuilder("/");
            StringBuilder expression = new StringBuilder();
            random.ints(random.nextInt(6), 0, 4).forEach(i -> {
                route.append(pieces.get(i));
                expression.append(expressions.get(i));
            });
            StringBuilder path = new StringBuilder();
            random.ints(random.nextInt(7), 0, 2).forEach(i -> path.append(pieces.get(i)));
            assertThat(Route.parse(route.toString()).match("GET", path(path.toString())) != null)
                    .as("%s on %s", route, path)
                    .isEqualTo(path.toString().matches(expression.toString()));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|must start with",
                "api/**|must start with",
                "https://example.com/api|must start with",
                "PSOT /login|unknown method \"PSOT\"",
                "GET,POST /login|unknown method",
                "/a, /b|a list for several",
                "/api**|stand alone",
                "/api/.*|not a regular expression",
                "/users/:id|in braces",
                "/users/{id:[0-9]+}|plain name",
                "/users/{id|plain name",
                "/{a}/{a}|used twice",
                "/search?q=1|only the path",
                "/a/../b|normalised",
                "/a%2Fb|normalised",
                "/100%|%25"
            })
    void aRouteThatCannotWorkSaysWhy(String route, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Route.parse(route))
                .withMessageContaining(message);
    }
}
