package dev.headgate.servlet.internal.response;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(Container.EVERY)
class ResponseTest {
    @RegisterExtension
    final Site site = new Site();

    @Test
    void aGrantedResponseSaysWhereTheCallerStands() throws Exception {
        site.start("policies: { chat: { match: /chat, limits: { rate: 1/s burst 5, daily: 100/day } } }");

        Reply reply = site.send("/chat");

        assertThat(reply.body()).isEqualTo("served");
        assertThat(reply.header("RateLimit-Policy")).isEqualTo("\"chat.rate\";q=5;w=5, \"chat.daily\";q=100;w=86400");
        assertThat(reply.header("RateLimit")).isEqualTo("\"chat.rate\";r=4;t=1, \"chat.daily\";r=99;t=43200");
        assertThat(reply.header("X-RateLimit-Limit")).isEqualTo("5");
        assertThat(reply.header("X-RateLimit-Remaining")).isEqualTo("4");
        assertThat(reply.header("X-RateLimit-Reset")).isEqualTo(Long.toString(Site.START.getEpochSecond() + 1));
        assertThat(reply.header("Retry-After")).isNull();
        assertThat(site.send("/other").headerLines()).noneMatch(line -> line.contains("RateLimit"));
    }

    @Test
    void aRefusalExplainsItselfAndItsWaitIsLongEnough() throws Exception {
        site.start("""
                http: { docs-url: /limits, upgrade-url: "https://example.com/pricing" }
                policies: { api: { match: /api, limit: 1/3s } }""");
        site.send("/api");
        site.time.advance(Duration.ofMillis(1600));

        Reply refused = site.send("/api");

        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.header("Retry-After")).isEqualTo("2");
        assertThat(refused.header("Cache-Control")).isEqualTo("no-store");
        assertThat(refused.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(refused.json())
                .containsEntry("type", "https://iana.org/assignments/http-problem-types#quota-exceeded")
                .containsEntry("status", 429L)
                .containsEntry("violated-policies", new Object[] {"api"})
                .containsEntry("resets-at", "2026-03-10T12:00:03Z")
                .containsEntry("docs-url", "/limits")
                .containsEntry("upgrade-url", "https://example.com/pricing");
        assertThat((String) refused.json().get("detail")).endsWith("Try again in 2 seconds.");
        site.time.advance(Duration.ofSeconds(2));
        assertThat(site.status("/api")).isEqualTo(200);
    }

    @Test
    void thereIsNoRetryAfterWhereWaitingCannotHelp() throws Exception {
        site.start("""
                policies:
                  closed: { match: /closed, limit: 0/min }
                  big: { match: /big, limit: 10 tokens/min, cost: { tokens: 'query:n' } }""");

        for (String path : List.of("/closed", "/big?n=11")) {
            Reply refused = site.send(path);
            assertThat(refused.status()).isEqualTo(429);
            assertThat(refused.header("Retry-After")).isNull();
            assertThat((String) refused.json().get("detail")).endsWith("Waiting will not help.");
        }
    }

    @Test
    void aBadCostIsABadRequestAndChargesNothing() throws Exception {
        site.start("policies: { api: { match: /api, limit: 10 tokens/h, cost: { tokens: 'query:n' } } }");

        for (String cost : List.of("-1", "1.5", "%3Cscript%3E", "9".repeat(40))) {
            Reply reply = site.send("/api?n=" + cost);
            assertThat(reply.status()).as(cost).isEqualTo(400);
            assertThat(reply.json()).containsEntry("status", 400L);
            assertThat(reply.body()).contains("query:n").doesNotContain("script");
        }
        assertThat(site.remaining("/api?n=3")).isEqualTo(7);
    }

    @Test
    void theHeaderFamiliesCanBeChosen() throws Exception {
        site.start("http: { headers: retry-after-ms }\npolicies: { api: { match: /api, limit: 1/1500ms } }");
        site.send("/api");

        Reply refused = site.send("/api");

        assertThat(refused.header("retry-after-ms")).isEqualTo("1500");
        assertThat(refused.header("Retry-After")).isEqualTo("2");
        assertThat(refused.headerLines()).noneMatch(line -> line.contains("RateLimit"));
    }

    @Test
    void browsersMayReadTheHeadersWhereAnEarlierFilterAllowedTheOrigin() throws Exception {
        site.start("policies: { api: { match: /api, limit: 1/h } }");

        for (Reply reply : List.of(site.send("/api", "Origin: null"), site.send("/api", "Origin: null"))) {
            assertThat(reply.header("Access-Control-Allow-Origin")).isEqualTo("*");
            assertThat(reply.header("Access-Control-Expose-Headers").split(", ", -1))
                    .contains("X-Request-Id", "RateLimit", "RateLimit-Policy", "X-RateLimit-Reset", "Retry-After")
                    .doesNotHaveDuplicates();
        }
        assertThat(site.send("/api").header("Access-Control-Expose-Headers")).isNull();
    }

    @Test
    void theHeadersOutliveAResetAnErrorAndAnException() throws Exception {
        site.on("/reset", (request, response) -> {
                    response.reset();
                    response.flushBuffer();
                })
                .on("/missing", (request, response) -> response.sendError(404))
                .on("/throw", (request, response) -> {
                    throw new IllegalStateException("asked to fail");
                })
                .start("policies: { all: { match: /**, limit: 5/h } }");

        assertThat(List.of(site.remaining("/reset"), site.remaining("/missing"), site.remaining("/throw")))
                .containsExactly(4L, 3L, 2L);
    }

    @Test
    void manyLimitsDoNotOverflowTheHeadersAndTheTightestIsAmongThem() throws Exception {
        site.start(IntStream.range(0, 60)
                .mapToObj(i -> "  " + "long-name-".repeat(9) + i + ": { match: /api, limit: " + (400 - i) + "/h }\n")
                .collect(Collectors.joining("", "policies:\n", "")));

        Reply reply = site.send("/api");

        assertThat(reply.status()).isEqualTo(200);
        assertThat(reply.header("RateLimit-Policy")).hasSizeLessThan(1_500).endsWith("-59\";q=341;w=3600");
    }

    @Test
    void anApplicationCanReplaceTheBody() throws Exception {
        Limiter limiter = site.limiter("policies: { api: { match: /api, limit: 1/h } }");
        RateLimitFilter filter = new RateLimitFilter(limiter, (request, response, refused) -> {
            response.setContentType("application/json");
            response.getWriter().print("{\"error\":{\"code\":\"rate_limit_exceeded\"}}");
        });
        site.filter(filter).start().send("/api");

        Reply refused = site.send("/api");

        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.header("Retry-After")).isEqualTo("3600");
        assertThat(refused.json()).containsOnlyKeys("error");
    }
}
