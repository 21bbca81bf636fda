package dev.headgate.servlet.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Site;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(Container.EVERY)
class DispatchTest {
    @RegisterExtension
    final Site site = new Site();

    private void forward(String from, String to) {
        site.on(from, (request, response) -> request.getRequestDispatcher(to).forward(request, response));
    }

    @Test
    void aRequestIsChargedOnceHoweverItIsDispatched() throws Exception {
        forward("/forward", "/target");
        site.on(
                        "/include",
                        (request, response) ->
                                request.getRequestDispatcher("/target").include(request, response))
                .on("/async", (request, response) -> request.startAsync().dispatch("/forward"))
                .on("/missing", (request, response) -> response.sendError(404))
                .start("policies: { all: { match: /**, limit: 5/h } }");

        for (String path : List.of("/forward", "/include", "/async", "/missing")) {
            assertThat(site.send(path).body()).as(path).isEqualTo("served");
        }
        assertThat(site.remaining("/target")).isZero();
        assertThat(site.status("/target")).isEqualTo(429);
    }

    @Test
    void aForwardMeetsThePoliciesOfItsTarget() throws Exception {
        forward("/old-login", "/login");
        site.start("policies: { all: { match: /**, limit: 9/h }, login: { match: /login, limit: 1/h } }");

        assertThat(site.send("/old-login").header("RateLimit")).isEqualTo("\"all\";r=8;t=400, \"login\";r=0;t=3600");
        assertThat(site.send("/old-login").json()).containsEntry("violated-policies", new Object[] {"login"});
    }

    @Test
    void anExemptRequestStaysExemptAndAnErrorPageIsFree() throws Exception {
        forward("/healthz", "/view");
        forward("/open", "/view");
        site.on("/missing", (request, response) -> response.sendError(404)).start("""
                http: { exempt: /healthz }
                policies: { closed: { match: [/open, /view, /error], limit: 0/h, exempt: /open } }""");

        assertThat(List.of(site.status("/healthz"), site.status("/open"), site.status("/missing")))
                .containsExactly(200, 200, 404);
    }

    @Test
    void twoFiltersWithOneLimiterChargeOnce() throws Exception {
        Limiter limiter = site.limiter("policies: { all: { match: /**, limit: 2/h } }");
        site.filter(new RateLimitFilter(limiter))
                .filter(new RateLimitFilter(limiter))
                .start();

        assertThat(site.statuses(3, "/")).containsExactly(200, 200, 429);
    }

    @Test
    void twoFiltersWithTheirOwnLimitsBothApply() throws Exception {
        site.filter(new RateLimitFilter(), Map.of("limit", "3/month"))
                .filter(new RateLimitFilter(), Map.of("limit", "1/month", "key", "principal"))
                .start();

        assertThat(site.statuses(2, "/", "Test-User: a")).containsExactly(200, 429);
        assertThat(site.status("/", "Test-User: b")).isEqualTo(200);
        assertThat(site.status("/", "Test-User: c")).isEqualTo(429);
    }

    @Test
    void theHandlerSeesItsPermitOrOneThatDoesNothing() throws Exception {
        site.on("/*", (request, response) -> {
                    Permit permit = RateLimitFilter.permit(request);
                    response.getWriter()
                            .print(permit.granted() + " " + permit.limits().size() + " "
                                    + permit.equals(Permit.current()));
                })
                .start("policies: { api: { match: /api, limit: 5/h } }");

        assertThat(site.send("/api").body()).isEqualTo("true 1 true");
        assertThat(site.send("/other").body()).isEqualTo("true 0 true");
    }
}
