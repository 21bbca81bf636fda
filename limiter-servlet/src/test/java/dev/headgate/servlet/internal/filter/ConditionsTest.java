package dev.headgate.servlet.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.Policy;
import dev.headgate.RateLimited;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Site;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ConditionsTest {
    private static final Map<String, String> FIRST = Map.of("before-authentication", "true");
    private static final String REPLACED_TOO_LATE = """
            policies:
              guests: { match: /**, limit: 1/h }
              users: { match: /**, when: principal, key: principal, replaces: guests, limit: 3/h }""";

    @RegisterExtension
    final Site site = new Site();

    private long granted(String request, String... headers) {
        return site.statuses(5, request, headers).stream()
                .filter(status -> status == 200)
                .count();
    }

    @Test
    void aRequestThatIsExcusedGetsNoHeaders() throws Exception {
        site.start("""
                http: { trusted-proxies: 127.0.0.1 }
                policies:
                  bots:
                    match: /**
                    key: global
                    when: [not principal, header:User-Agent = *bot*]
                    unless: ip = 2001:db8::5
                    limit: 1/h""");

        assertThat(granted("/", "User-Agent: a Bot")).isEqualTo(1);
        assertThat(site.remaining("/", "User-Agent: a Bot", "Test-User: ann")).isNull();
        assertThat(granted("/", "User-Agent: bot", "X-Forwarded-For: 2001:db8::5"))
                .isEqualTo(5);
        assertThat(granted("/", "User-Agent: bot", "X-Forwarded-For: 2001:db8::6"))
                .as("the same /64")
                .isZero();
    }

    @Test
    void aPathExcusesOnlyIfItDoesSoHoweverItIsRead() throws Exception {
        site.start("policies: { api: { match: /**, unless: path = /public/*, limit: 1/h } }");

        assertThat(granted("/public/a")).isEqualTo(5);
        assertThat(granted("/public/../private")).isEqualTo(1);
        assertThat(granted("/private%2F..%2Fpublic/a")).isZero();
    }

    @Test
    void aHundredPoliciesCanShareARouteAndEachIsAskedOnce() throws Exception {
        AtomicInteger asked = new AtomicInteger();
        LimiterBuilder builder = Limiter.builder().timeSource(site.time).resolver("model", caller -> {
            asked.incrementAndGet();
            return caller.query("model");
        });
        for (int i = 0; i < 100; i++) {
            builder.policy(Policy.named("p" + i)
                    .match("/**")
                    .when("model = m" + i)
                    .limit(i + "/h")
                    .build());
        }
        site.on(
                        "/old",
                        (request, response) ->
                                request.getRequestDispatcher("/new").forward(request, response))
                .filter(new RateLimitFilter(site.closeLater(builder.build())))
                .start();

        assertThat(site.remaining("/old?model=m70")).isEqualTo(69);
        assertThat(asked).hasValue(100);
    }

    @Test
    void aPolicyReplacesOnlyWhereItApplies() throws Exception {
        site.start("""
                policies:
                  api: { match: /api/**, key: 'query:k', missing-key: deny, limit: 1/h }
                  search: { match: /api/search/**, when: 'query:q', exempt: /api/search/help, replaces: api, limit: 3/h }
                  trial: { match: /api/**, replaces: api, mode: shadow, limit: 9/h }""");

        assertThat(granted("/api/search?q=a")).isEqualTo(3);
        assertThat(granted("/api/search?k=1")).as("its condition fails").isEqualTo(1);
        assertThat(granted("/api/search/help?q=a&k=2")).as("it exempts").isEqualTo(1);
        assertThat(granted("/api/other?k=3")).as("in shadow mode").isEqualTo(1);
    }

    @Test
    void aPathThatOnlyMayBeTheLooserRoutePaysForBoth() throws Exception {
        site.start("""
                policies:
                  api: { match: /api/**, limit: 1/h }
                  search: { match: /api/search/**, replaces: api, limit: 9/h }""");

        assertThat(granted("/api/search/../export")).isEqualTo(1);
        assertThat(granted("/api/search/a%2Fb")).isEqualTo(5);
    }

    @RateLimited(policy = "api")
    @RateLimited(limit = 2, window = "1h", when = "query:export")
    public static final class Annotated extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {}
    }

    @Test
    void annotationsHaveConditionsAndTheirPoliciesCanBeReplaced() throws Exception {
        site.servlet("/a", new Annotated()).start("""
                policies:
                  api: { limit: 1/h }
                  staff: { match: /**, when: principal = root, replaces: api, limit: unlimited }""");

        assertThat(granted("/a", "Test-User: ann")).isEqualTo(1);
        assertThat(granted("/a", "Test-User: root")).isEqualTo(5);
        assertThat(granted("/a?export=1", "Test-User: root")).isEqualTo(2);
    }

    @Test
    void eachFilterAppliesItsStageAndTheFirstCanReplaceForTheSecond() throws Exception {
        Limiter limiter = site.limiter("""
                policies:
                  early: { match: /early, key: global, stage: before-authentication, limit: 2/h }
                  late: { match: /late, stage: after-authentication, limit: 2/h }
                  api: { match: /api/**, key: principal, limit: 1/h }
                  search: { match: /api/search, replaces: api, limit: 3/h }""");
        site.filter(new RateLimitFilter(limiter), FIRST)
                .filter((request, response, chain) -> {
                    if (((HttpServletRequest) request).getHeader("Test-User") == null) {
                        ((HttpServletResponse) response).setStatus(401);
                    } else {
                        chain.doFilter(request, response);
                    }
                })
                .filter(new RateLimitFilter(limiter))
                .start();

        assertThat(site.statuses(3, "/early")).containsExactly(401, 401, 429);
        assertThat(site.statuses(3, "/late")).containsOnly(401);
        assertThat(granted("/late", "Test-User: ann")).isEqualTo(2);
        assertThat(granted("/api/search", "Test-User: ann")).isEqualTo(3);
    }

    @Test
    void oneFilterAppliesBothStagesTogether() throws Exception {
        site.start(REPLACED_TOO_LATE);

        assertThat(List.of(granted("/"), granted("/", "Test-User: ann"))).containsExactly(1L, 3L);
    }

    @Test
    void withTwoFiltersALaterPolicyCannotReplaceAnEarlier() throws Exception {
        site.filter(new RateLimitFilter(site.limiter(REPLACED_TOO_LATE)), FIRST);

        assertThatThrownBy(site::start).hasStackTraceContaining("give \"guests\" \"stage: after-authentication\"");
    }

    @Test
    void pathsCanIgnoreLetterCaseAndVariablesKeepIt() throws Exception {
        site.start("""
                http: { path-case: ignore, exempt: /Files/ok.txt }
                policies:
                  each: { match: /Login, key: path, limit: 1/h }
                  files: { match: '/files/{name}.TXT', key: 'path:name', limit: 2/h }""");

        assertThat(List.of(granted("/login"), granted("/LOGIN"))).containsExactly(1L, 0L);
        assertThat(List.of(
                        granted("/FILES/a.txt"),
                        granted("/files/a.Txt"),
                        granted("/files/A.txt"),
                        granted("/files/OK.txt")))
                .containsExactly(2L, 0L, 2L, 5L);
    }
}
