package dev.headgate.servlet.internal.admin;

import static dev.headgate.testing.Browser.ENTER;
import static dev.headgate.testing.Browser.TAB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.Site;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The page over several nodes, on each kind of Redis. */
class PageFleetTest extends PageFixture {
    private static final String DAILY = "policies: { api: { key: 'header:x-api-key', limit: 1000/day } }";

    @RegisterExtension
    final Site otherSite = new Site();

    @TempDir
    Path folder;

    private RedisServer redis(String... options) {
        return site.closeLater(RedisServer.start(options));
    }

    private Limiter node(String redis, String rules) throws IOException {
        return limiterFrom(
                Files.createTempFile(folder, "node", ".yaml"), "redis: { " + redis + ", timeout: 2s }\n" + rules);
    }

    /** Serves the page from one node, and returns a second one, which reports its callers too. */
    private Limiter twoNodes(String redis, String rules) throws Exception {
        Limiter other = node(redis + ", nodes: 2", rules);
        otherSite.servlet("/admin/*", new AdminServlet(other, TOKEN)).start().send("/admin/");
        serve(node(redis + ", nodes: 2", rules));
        return other;
    }

    private static String url(RedisServer redis) {
        return "url: '" + redis.url() + "'";
    }

    private String config(String redisson) throws IOException {
        return "config: '" + Files.writeString(folder.resolve("redisson.yaml"), redisson) + "'";
    }

    @Test
    void whoWaitsIsAddedUpOverTheNodes() throws Exception {
        Limiter other = twoNodes(
                url(redis()),
                "policies: { llm: { key: global, limit: 1 concurrent, priorities: [interactive, batch], queue: { max-wait: 5m, fair-by: principal } } }");
        Call call = Call.to("llm", "");
        try (Permit running = limiter.tryAcquire(call)) {
            List<CompletableFuture<Permit>> waiting = List.of(
                    limiter.acquireAsync(call.withTenant("acme")),
                    other.acquireAsync(call.withTenant("acme")),
                    other.acquireAsync(call.withTenant(MARKUP).withPriority("interactive")));
            signIn();
            browser.awaitValue(
                    "[...document.getElementById('waiting').rows].map(row => [...row.cells].slice(0, 4).map(cell => cell.textContent)).join(';')",
                    "llm: everyone,batch,acme,2;llm: everyone,interactive," + MARKUP + ",1");
            assertThat(browser.text("#charts")).contains("1 in flight, 3 queued");
            assertThat(browser.text("#policies")).contains("interactive");
            shoot("waiting");
            waiting.forEach(waiter -> waiter.cancel(false));
            awaitRows("#waiting", 0);
            assertThat(running.granted()).isTrue();
        }
    }

    @Test
    void theFleetIsShownFirstAndANodeThatDiffersIsFlagged() throws Exception {
        RedisServer redis = redis();
        Limiter other = twoNodes(url(redis), RULES);
        exhaust("acme");
        other.tryAcquire("chat", "globex", Cost.of("usd", new BigDecimal("0.60")))
                .close();
        other.tryAcquire("chat", "globex", Cost.of("usd", new BigDecimal("0.60")))
                .close();
        signIn();

        assertThat(browser.awaitText("#most-refused", "globex")).contains("acme");
        assertThat(browser.text("#charts-scope")).startsWith("all 2 nodes");
        assertThat(browser.text("#fleet-state[data-tone=good]")).isEqualTo("2 nodes");
        lookUp("globex");
        browser.awaitText("[data-limit='chat.budget']", "last refused them");
        assertThat(browser.evaluate("document.getElementById('unit').value")).isEqualTo("usd");

        browser.click("#view option[value=node]");
        browser.awaitText("#most-refused-scope", "this node");
        assertThat(browser.text("#most-refused")).contains("acme").doesNotContain("globex");

        browser.click("#view option[value=fleet]");
        node(url(redis), DAILY);
        browser.awaitText("#charts-scope", "2 of 3 nodes");
        assertThat(browser.text("#nodes")).containsOnlyOnce("rules differ").containsOnlyOnce("reports no figures");
        assertThat(browser.text("#fleet-detail")).contains("differ on 1 node", "redis.nodes is 2");
        shoot("fleet-flags");
    }

    @Test
    void aRedisThatStopsUnderAnIdleNodeIsShownAsDown() throws Exception {
        RedisServer redis = redis();
        serve(node(url(redis), DAILY));
        signIn();
        browser.awaitText("#redis", "Up");

        redis.kill();

        browser.awaitText("#redis", "Down");
        browser.awaitText("#fleet-state", "Unknown");
        assertThat(browser.text("#charts-scope")).startsWith("this node only");

        browser.type("#key", "sk-leaked" + ENTER);
        browser.click("#block-panel summary");
        browser.press(TAB + "1h" + TAB + "leaked" + ENTER);
        assertThat(browser.awaitText("#outcome[data-tone=bad]", "safe to try again"))
                .contains("Redis");
        shoot("block-in-outage");
    }

    @Test
    void onASingleRedis() throws Exception {
        aKeyThatOnlyAnotherNodeKnowsIsBlockedAndLifted(url(redis()));
        shoot("unknown-key");
    }

    @Test
    void onACluster() throws Exception {
        List<RedisServer> masters = Stream.generate(() -> redis("--cluster-enabled", "yes"))
                .limit(3)
                .toList();
        masters.get(0)
                .cli(Stream.concat(
                                Stream.of("--cluster-yes", "--cluster", "create"),
                                masters.stream().map(master -> "127.0.0.1:" + master.port()))
                        .toArray(String[]::new));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> masters.stream()
                        .allMatch(master -> master.cli("cluster", "info").contains("state:ok")));

        aKeyThatOnlyAnotherNodeKnowsIsBlockedAndLifted(config(
                "clusterServersConfig: { nodeAddresses: ['" + masters.get(0).url() + "'] }"));
    }

    @Test
    void underSentinel() throws Exception {
        RedisServer sentinel = redis("--sentinel");
        sentinel.cli("sentinel", "monitor", "limits", "127.0.0.1", Integer.toString(redis().port()), "1");

        aKeyThatOnlyAnotherNodeKnowsIsBlockedAndLifted(config("sentinelServersConfig: { masterName: limits,"
                + " checkSentinelsList: false, sentinelAddresses: ['" + sentinel.url() + "'] }"));
    }

    private void aKeyThatOnlyAnotherNodeKnowsIsBlockedAndLifted(String redis) throws Exception {
        Limiter other = twoNodes(redis, DAILY);
        other.tryAcquire("api", "sk-leaked");
        signIn();
        browser.click("#heaviest button");
        browser.awaitText("#usage-note", "does not know their key");
        assertThat(browser.text("#grant") + browser.text("#reset")).isEmpty();
        assertThat(browser.text("#redis")).startsWith("Up");

        block("1h", "leaked");
        await().until(() -> other.tryAcquire("api", "sk-leaked").limits().stream()
                .anyMatch(limit -> limit.blockedUntil().isPresent()));
        lift();
        await().until(() -> other.tryAcquire("api", "sk-leaked").granted());

        browser.click("#override-panel summary");
        browser.press(TAB + "5000/day" + TAB + "1d" + TAB + "rotated" + ENTER);
        await().until(() -> other.usage("api", "sk-leaked").get(0).quota() == 5000);
        assertThat(browser.awaitText("body", "rotated")).doesNotContain("sk-leaked");
    }
}
