package dev.headgate.servlet.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(Container.EVERY)
class FailureCountTest {
    private static final String BY_ADDRESS = """
            policies:
              by-address: { match: [/login, /members/**], key: ip, limit: 5/h, count-only: 401 }
              not-found: { match: /**, key: principal, limit: 50/h, count-only: 404 }
            """;
    private static final String BY_HEADER =
            "  by-header: { match: /login, key: 'header:x-user', limit: 5/h, count-only: 401 }";
    private static final Filter PASS = (request, response, chain) -> chain.doFilter(request, response);
    private static final String ANN = "Authorization: Basic YW5uOmFubg==";

    @RegisterExtension
    final Site site = new Site();

    private final LogCapture log = site.closeLater(new LogCapture());

    private List<String> warnings() {
        return log.lines().stream().filter(line -> line.contains("counts 401s")).toList();
    }

    private void startInTwoStages(String rules) throws Exception {
        Limiter limiter = site.limiter(rules);
        site.on("/members/*", (request, response) -> {})
                .filter(new RateLimitFilter(limiter), Map.of("before-authentication", "true"))
                .filter("springSecurityFilterChain", PASS)
                .filter(new RateLimitFilter(limiter))
                .start()
                .send("/");
    }

    @Test
    void anyOtherFilterInFrontIsNoCause() throws Exception {
        site.start(BY_ADDRESS).send("/login");
        site.send("/other", "Test-User: ann");

        assertThat(warnings()).isEmpty();
    }

    @Test
    void aKnownAuthenticationFilterInFrontIsWarnedOfAtStartUp() throws Exception {
        site.filter("springSecurityFilterChain", PASS).start(BY_ADDRESS).send("/");

        assertThat(warnings())
                .singleElement()
                .asString()
                .contains("by-address", "springSecurityFilterChain", "before-authentication");
    }

    @Test
    void lookingForAPrincipalFailsNoRequest() throws Exception {
        site.start("policies: { login: { match: /login, key: ip, limit: 5/h, count-only: 401 } }");

        assertThat(site.status("/login", "Authorization: Basic !")).isLessThan(500);
    }

    @Test
    void anAuthenticationFilterBehindIsNoCause() throws Exception {
        site.filter(new RateLimitFilter(site.limiter(BY_ADDRESS)))
                .filter("springSecurityFilterChain", PASS)
                .start()
                .send("/login");

        assertThat(warnings()).isEmpty();
    }

    @Test
    void aKeyThatNeedsAPrincipalIsWarnedOfAtStartUp() throws Exception {
        site.start("""
                        policies:
                          by-user: { match: /login, key: principal, limit: 5/h, count-only: [401, 403] }
                          either: { match: /login, key: principal | ip, limit: 5/h, count-only: 401 }
                        """).send("/");

        assertThat(warnings()).singleElement().asString().contains("by-user", "key it by ip");
    }

    @Test
    void anUnknownFilterThatSignsInIsWarnedOfOnFirstSight() throws Exception {
        site.start(BY_ADDRESS).send("/login");
        assertThat(warnings()).isEmpty();

        site.statuses(2, "/login", "Test-User: ann");
        assertThat(warnings()).singleElement().asString().contains("by-address", "before-authentication");
    }

    @Test
    void withAFilterBeforeAuthenticationOnlyWhatThatCannotApplyIs() throws Exception {
        startInTwoStages(BY_ADDRESS + BY_HEADER);
        site.send("/login", "Test-User: ann");

        assertThat(warnings()).singleElement().asString().contains("by-header", "stage: before-authentication");
    }

    @Test
    void noFilterComesBeforeTheContainersAuthentication() throws Exception {
        startInTwoStages(BY_ADDRESS);
        assertThat(warnings()).isEmpty();

        assertThat(site.statuses(2, "/members/a", ANN)).containsOnly(200);
        assertThat(warnings()).singleElement().asString().contains("by-address", "the container", "lockout");
    }

    @Test
    void aLoginsPolicyThatComesAfterAuthenticationIsWarnedOfThoughItCountsEveryStatus() throws Exception {
        startInTwoStages("policies: { account: { match: POST /login, key: 'form:user', limit: 5/h, lockout: 1h } }");

        assertThat(log.lines())
                .anyMatch(line ->
                        line.contains("account looks like a login's") && line.contains("stage: before-authentication"));
    }
}
