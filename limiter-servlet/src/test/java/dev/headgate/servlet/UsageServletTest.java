package dev.headgate.servlet;

import static dev.headgate.servlet.internal.admin.Operator.rows;
import static dev.headgate.servlet.internal.admin.Operator.usage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.testing.Docs;
import dev.headgate.testing.RedisServer;
import java.math.BigDecimal;
import java.time.Duration;
import org.eclipse.jetty.util.ajax.JSON;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UsageServletTest {
    private static final String RULES = """
            policies:
              chat:
                match: /chat
                key: principal
                limits: { daily: 100/day, budget: 10 usd/month }
                plan: attribute:plan
                plans: { pro: { daily: 10k/day, budget: unlimited }, partner: { daily: unlimited, budget: unlimited } }
              search: { match: /search, key: "query:user | header:x-api-key", limit: 5/day }
              login: { match: /login, key: ip, limit: 5/day }
              everyone: { match: /chat, key: global, limit: 1000/day }
              trial: { match: /chat, key: principal, limit: 1/day, mode: shadow }
            """;

    @RegisterExtension
    final Site site = new Site();

    private Limiter serve(String... policies) throws Exception {
        Limiter limiter = site.limiter(RULES);
        site.filter(new RateLimitFilter(limiter))
                .servlet("/usage", new UsageServlet(limiter, policies))
                .start();
        return limiter;
    }

    @Test
    void eachCustomerReadsTheirOwnUsageOnTheirOwnPlanForNothing() throws Exception {
        serve("chat", "everyone", "trial");
        site.statuses(3, "/chat", "Test-User: ann");
        site.send("/chat", "Test-User: bob", "Test-Plan: pro");
        site.send("/usage", "Test-User: ann");

        assertThat(usage(site.send("/usage", "Test-User: ann")))
                .containsExactly("chat.daily 3/100", "chat.budget 0/10");
        assertThat(usage(site.send("/usage?key=ann", "Test-User: bob", "Test-Plan: pro")))
                .containsExactly("chat.daily 1/10000");
        assertThat(usage(site.send("/usage", "Test-User: eve", "Test-Plan: partner")))
                .isEmpty();
    }

    @Test
    void theManualShowsARealAnswer() throws Exception {
        serve("chat").record("chat", "ann", Cost.of("usd", new BigDecimal("2.5")));

        Reply reply = site.send("/usage", "Test-User: ann");

        assertThat(rows(reply, "limits").get(1))
                .isEqualTo(new JSON()
                        .fromJSON(Docs.blocks("docs/operations.md", "json").get(0)));
        assertThat(reply.header("Cache-Control")).isEqualTo("no-store");
    }

    @Test
    void nobodyReadsAFallbackCounterOrOneThatTheUrlNames() throws Exception {
        serve("chat", "search", "everyone");
        site.send("/search?user=ann");

        assertThat(site.status("/usage")).isEqualTo(401);
        assertThat(site.status("/usage?user=ann")).isEqualTo(401);
        assertThat(usage(site.send("/usage?user=ann", "X-Api-Key: ann"))).containsExactly("search 0/5");
    }

    @Test
    void aPolicyByAddressShowsTheRequestsOwnAddress() throws Exception {
        serve("login").tryAcquire("login", "198.51.100.9");
        site.statuses(2, "/login");

        assertThat(usage(site.send("/usage", "X-Forwarded-For: 198.51.100.9"))).containsExactly("login 2/5");
    }

    @Test
    void usageThatAnOutageHidesIsNotPassedOffAsNoLimits() throws Exception {
        RedisServer redis = site.closeLater(RedisServer.start());
        Limiter limiter = site.limiter("""
                redis: { url: '%s', timeout: 3s }
                policies:
                  strict: { key: "header:x-api-key", limit: 5/day, on-outage: deny }
                  lenient: { key: ip, limit: 5/day }
                """.formatted(redis.url()));
        site.servlet("/usage", new UsageServlet(limiter, "strict", "lenient")).start();
        assertThat(usage(site.send("/usage", "X-Api-Key: ann"))).containsExactly("strict 0/5", "lenient 0/5");

        redis.kill();

        assertThat(site.send("/usage", "X-Api-Key: ann").status()).isEqualTo(503);
        assertThat(usage(site.send("/usage"))).as("this node's estimate").containsExactly("lenient 0/5");
    }

    @Test
    void anUnknownPolicyOrNoneIsRefusedAtOnce() throws Exception {
        Limiter limiter = site.limiter(RULES);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> new UsageServlet(limiter, "caht"))
                .withMessageContaining("chat");
        assertThatIllegalArgumentException().isThrownBy(() -> new UsageServlet(limiter));
    }

    @Test
    void aBlockedCustomerIsToldUntilWhenAndNotWhy() throws Exception {
        serve("chat").block(Call.to("chat", "ann"), Duration.ofHours(1), "card declined");

        assertThat(site.send("/usage", "Test-User: ann").body())
                .contains("\"blocked-until\":\"2026-03-10T13:00:00Z\"")
                .doesNotContain("card");
    }
}
