package dev.headgate.servlet.internal.response;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import jakarta.servlet.http.HttpServletResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.greenbytes.http.sfv.ListElement;
import org.greenbytes.http.sfv.OuterList;
import org.greenbytes.http.sfv.Parser;
import org.greenbytes.http.sfv.StringItem;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Other people's clients, as they come. They sleep by the real clock, so the limiter that they meet runs on it too. */
@Tag("slow")
class ClientsTest {
    @RegisterExtension
    final Site site = new Site();

    private final List<Integer> statuses = new CopyOnWriteArrayList<>();

    /** The first request finds the quota just spent. Left to itself, either client would be back too soon, in a second. */
    private String urlThatIsSpentForTwoSeconds() throws Exception {
        Limiter limiter = site.closeLater(Limiter.builder()
                .policy(Policy.named("api")
                        .match("/api")
                        .key("global")
                        .limit("1/2s")
                        .build())
                .build());
        return site.filter((request, response, chain) -> {
                    if (statuses.isEmpty()) {
                        limiter.tryAcquire("api", "anyone").close();
                    }
                    chain.doFilter(request, response);
                    statuses.add(((HttpServletResponse) response).getStatus());
                })
                .filter(new RateLimitFilter(limiter))
                .start()
                .url("/api");
    }

    @Test
    void curlWaitsAsToldAndSucceeds(@TempDir Path folder) throws Exception {
        Path body = folder.resolve("body");
        Process curl = new ProcessBuilder(
                        "curl",
                        "--disable",
                        "--noproxy",
                        "*",
                        "--max-time",
                        "60",
                        "--retry",
                        "1",
                        "--output",
                        body.toString(),
                        urlThatIsSpentForTwoSeconds())
                .redirectErrorStream(true)
                .start();
        String log = new String(curl.getInputStream().readAllBytes(), UTF_8);

        assertThat(curl.waitFor()).as(log).isZero();
        assertThat(Files.readString(body)).isEqualTo("served");
        await().untilAsserted(() -> assertThat(statuses).containsExactly(429, 200));
    }

    @Test
    void apacheHttpClientWaitsAsToldAndSucceeds() throws Exception {
        try (CloseableHttpClient client = HttpClients.createDefault()) {
            String body =
                    client.execute(new HttpGet(urlThatIsSpentForTwoSeconds()), new BasicHttpClientResponseHandler());

            assertThat(body).isEqualTo("served");
            await().untilAsserted(() -> assertThat(statuses).containsExactly(429, 200));
        }
    }

    @Test
    void aStructuredFieldsParserReadsEveryKindOfLimit() throws Exception {
        site.start("""
                policies:
                  chat:
                    match: /chat
                    cost: { tokens: 600, usd: 0.25 }
                    limits:
                      daily: { allow: 2/day, warn-at: 50% }
                      tokens: 1k tokens/min
                      budget: 10 usd/day
                      streams: 2 concurrent""");

        Reply granted = site.send("/chat");
        Reply refused = site.send("/chat");

        assertThat(parse(granted.header("RateLimit-Policy")))
                .isEqualTo(Map.of(
                        "chat.daily", Map.of("q", 2L, "w", 86_400L),
                        "chat.tokens", Map.of("q", 1_000L, "w", 60L, "headgate-unit", "tokens"),
                        "chat.budget", Map.of("q", 10_000_000L, "w", 86_400L, "headgate-unit", "micro-usd"),
                        "chat.streams", Map.of("q", 2L, "qu", "concurrent-requests")));
        assertThat(parse(granted.header("RateLimit")))
                .hasSize(4)
                .containsEntry("chat.daily", Map.of("r", 1L, "t", 43_200L))
                .containsEntry("chat.budget", Map.of("r", 9_750_000L, "t", 43_200L));
        assertThat(parse(granted.header("X-RateLimit-Warning")))
                .isEqualTo(Map.of("chat.daily", Map.of("used", 1L, "q", 2L)));
        assertThat(refused.status()).isEqualTo(429);
        assertThat(parse(refused.header("RateLimit")).get("chat.tokens")).containsEntry("r", 400L);
    }

    /** A structured field's integers have at most 15 digits, and one with more spoils the whole header. */
    @Test
    void theLargestAmountIsStillAStructuredField() throws Exception {
        site.start("policies: { big: { match: /big, limit: 1_000_000_000 usd/day, cost: { usd: 0 } } }");

        Reply reply = site.send("/big");

        assertThat(parse(reply.header("RateLimit-Policy")).get("big")).containsEntry("q", 999_999_999_999_999L);
        assertThat(parse(reply.header("RateLimit")).get("big")).containsEntry("r", 999_999_999_999_999L);
    }

    /** The parameters of each item, by its name. */
    private static Map<String, Map<String, Object>> parse(String header) {
        OuterList list = Parser.parseList(header);
        assertThat(list.serialize()).as("the canonical form").isEqualTo(header);
        Map<String, Map<String, Object>> items = new LinkedHashMap<>();
        for (ListElement<?> item : list.get()) {
            Map<String, Object> parameters = new LinkedHashMap<>();
            item.getParams().forEach((key, value) -> parameters.put(key, value.get()));
            items.put(((StringItem) item).get(), parameters);
        }
        return items;
    }
}
