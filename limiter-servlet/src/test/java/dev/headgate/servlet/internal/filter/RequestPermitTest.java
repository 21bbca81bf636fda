package dev.headgate.servlet.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.RateLimitExceededException;
import dev.headgate.RateLimited;
import dev.headgate.Usage;
import dev.headgate.internal.annotation.AnnotatedLimits;
import dev.headgate.internal.annotation.CallScope;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(Container.EVERY)
class RequestPermitTest {
    private static final String RULES = """
            policies:
              api:
                match: /api/**
                key: global
                cost: { tokens: "query:estimate" }
                limits: { tokens: 100000 tokens/day, calls: 100/day }
              inner: { match: /inner/**, key: global, limit: 100000 tokens/day }
              once: { match: /once/**, key: global, limit: 1/day }
              own: { key: global, limit: 100000 tokens/day }
              outer: { key: global, cost: { tokens: "arg:0" }, limit: 100000 tokens/day }
              stream: { key: global, refund-on: 5xx, limits: { calls: 100/day, slots: 1 concurrent } }
            """;

    @RegisterExtension
    final Site site = new Site();

    private final Controller controller = new Controller();
    private Limiter limiter;

    static class Controller {
        @RateLimited(limit = 1, window = "1h", key = "global")
        void scarce() {}

        @RateLimited(limit = 100, window = "1h")
        void plenty() {}

        @RateLimited(policy = "own")
        void metered() {}

        @RateLimited(policy = "outer")
        void estimating(long tokens) {}

        @RateLimited(policy = "stream")
        void streaming() {}

        @RateLimited(policy = "api")
        void paidByTheFilter() {}
    }

    /** Does what an interceptor does, and returns the method's permit. */
    private Permit call(String name, Consumer<Permit> body, Object... arguments) {
        Method method = Arrays.stream(Controller.class.getDeclaredMethods())
                .filter(each -> each.getName().equals(name))
                .findFirst()
                .orElseThrow();
        CallScope.beginCall(AnnotatedLimits.of(method, null), controller, arguments);
        try {
            body.accept(Permit.current());
            return Permit.current();
        } finally {
            CallScope.endCall().close();
        }
    }

    private static Consumer<Permit> settling(long tokens) {
        return permit -> permit.settle(Cost.of("tokens", tokens));
    }

    private void serve(Site.Handler handler) throws Exception {
        limiter = site.limiter(RULES);
        site.on("/api/*", handler).filter(new RateLimitFilter(limiter)).start();
    }

    private void assertUsed(String policy, Long... used) {
        await().untilAsserted(() -> {
            assertThat(limiter.usage(policy, "")).extracting(Usage::used).containsExactly(used);
            assertThat(limiter.usage(policy, "")).extracting(Usage::reserved).containsOnly(0L);
        });
    }

    @Test
    void aMethodThatRefusesGivesTheEstimatesAroundItBackAndTheRequestStaysCharged() throws Exception {
        serve((request, response) -> call("estimating", permit -> call("scarce", nothing -> {}), 70L));

        assertThat(site.statuses(3, "/api/a?estimate=1000")).containsExactly(200, 429, 429);

        assertUsed("api", 1000L, 3L);
        assertUsed("outer", 70L);
    }

    @Test
    void workThatWasDoneBeforeOrAfterARefusalStaysCharged() throws Exception {
        serve((request, response) -> {
            call("plenty", settling(30));
            try {
                call("scarce", nothing -> {});
            } catch (RateLimitExceededException e) {
                if (request.getParameter("goOn") == null) {
                    throw e;
                }
                RateLimitFilter.permit(request).settle(Cost.of("tokens", 500));
            }
        });

        assertThat(site.statuses(2, "/api/a?estimate=1000")).containsExactly(200, 429);
        assertUsed("api", 60L, 2L);
        assertThat(site.status("/api/a?estimate=1000&goOn")).isEqualTo(200);
        assertUsed("api", 560L, 3L);
    }

    @Test
    void whatMethodsDoNotCountThemselvesAddsUpOnTheRequest() throws Exception {
        serve((request, response) -> {
            call("plenty", settling(50).andThen(settling(50)));
            call("plenty", settling(7));
            call("metered", settling(900));
        });

        site.send("/api/a?estimate=1000");

        assertUsed("api", 57L, 1L);
        assertUsed("own", 900L);
    }

    @Test
    void itGoesOnAddingUpAfterTheResponseAndTheRequestsOwnSettlementReplacesIt() throws Exception {
        List<Permit> permits = new CopyOnWriteArrayList<>();
        serve((request, response) -> {
            call("plenty", settling(80));
            permits.addAll(List.of(
                    call("plenty", nothing -> {}), call("plenty", nothing -> {}), RateLimitFilter.permit(request)));
        });
        site.send("/api/a?estimate=100");
        assertUsed("api", 80L, 1L);

        permits.get(0).settle(Cost.of("tokens", 300));
        assertUsed("api", 380L, 1L);
        permits.get(2).settle(Cost.of("tokens", 60));
        assertUsed("api", 60L, 1L);
        permits.get(1).settle(Cost.of("tokens", 5));
        assertUsed("api", 60L, 1L);
    }

    @Test
    void theRequestsPermitCoversEveryFilterAndForward() throws Exception {
        Limiter other = site.limiter("policies: { money: { match: /**, key: global, limit: 9 usd/month } }");
        site.filter(new RateLimitFilter(other)).on("/inner/*", (request, response) -> {
            Permit permit = RateLimitFilter.permit(request);
            assertThatThrownBy(() -> permit.settle(Cost.of("pages", 1))).hasMessageContaining("pages");
            assertThat(permit.limits())
                    .extracting(Usage::name)
                    .containsExactly("money", "api.tokens", "api.calls", "inner");
            permit.settle(Cost.of("tokens", 40).and("usd", 2));
        });
        serve((request, response) -> request.getRequestDispatcher("/inner/b").forward(request, response));

        assertThat(site.status("/api/a?estimate=1000")).isEqualTo(200);

        assertUsed("api", 40L, 1L);
        assertUsed("inner", 40L);
        assertThat(other.usage("money", "").get(0).used()).isEqualTo(2_000_000);
    }

    @Test
    void aMethodWithASlotIsRefundedByTheStatusToo() throws Exception {
        serve((request, response) -> {
            call("streaming", nothing -> {});
            response.setStatus(Integer.parseInt(request.getParameter("status")));
        });

        site.send("/api/a?status=200");
        site.send("/api/a?status=502");

        assertUsed("stream", 1L, 0L);
    }

    @Test
    void aForwardThatIsRefusedGivesTheEstimatesBack() throws Exception {
        site.on("/once/*", (request, response) -> {});
        serve((request, response) -> request.getRequestDispatcher("/once/b").forward(request, response));

        assertThat(site.statuses(3, "/api/a?estimate=1000")).containsExactly(200, 429, 429);

        assertUsed("api", 1000L, 3L);
    }

    @Test
    void aMethodThatTheRequestPaidForAddsToWhatOthersPassOn() throws Exception {
        serve((request, response) -> {
            call("paidByTheFilter", settling(30));
            call("plenty", settling(7));
        });

        site.send("/api/a?estimate=1000");

        assertUsed("api", 37L, 1L);
    }

    @Test
    void aMethodSettlesAUnitThatOnlyAnotherFiltersLimiterKnows() throws Exception {
        Limiter other = site.limiter("policies: { money: { match: /**, key: global, limit: 9 usd/month } }");
        site.filter(new RateLimitFilter(other));
        serve((request, response) -> call("metered", permit -> {
            assertThatThrownBy(() -> permit.settle(Cost.of("pages", 1))).hasMessageContaining("pages");
            permit.settle(Cost.of("tokens", 40).and("usd", 2));
        }));

        assertThat(site.status("/api/a?estimate=1000")).isEqualTo(200);

        assertUsed("own", 40L);
        await().until(() -> other.usage("money", "").get(0).used() == 2_000_000);
    }

    @Test
    void aRequestThatSucceedsUnsettledAfterARefusalIsWarnedOf() throws Exception {
        serve((request, response) -> {
            try {
                call("scarce", nothing -> {});
            } catch (RateLimitExceededException e) {
                response.setStatus(202);
            }
        });

        try (LogCapture log = new LogCapture()) {
            assertThat(site.statuses(2, "/api/a?estimate=1000")).containsExactly(200, 202);
            assertUsed("api", 1000L, 2L);
            assertThat(String.join("\n", log.lines())).contains("answered with 202", "settle the real cost");
        }
    }
}
