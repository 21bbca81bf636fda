package dev.headgate.servlet.internal.admin;

import static dev.headgate.testing.Browser.ENTER;
import static dev.headgate.testing.Browser.TAB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Caller;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.Site;
import dev.headgate.testing.Browser;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An admin page in a real Chromium, and an operator's usual steps. Screenshots go to {@code target/screenshots}. */
@Tag("slow")
abstract class PageFixture {
    private static final int DESKTOP = 1100;
    private static final int PHONE = 360;
    static final String TOKEN = Operator.TOKEN;
    static final String MARKUP = "<img src=x onerror=\"document.title='run'\"><b>é&amp;</b>";
    static final String RULES = """
            policies:
              chat:
                match: POST /v1/chat/**
                key: principal
                limits:
                  rate: 1/s burst 5
                  daily: { allow: 100/day, warn-at: 80% }
                  tokens: 20k tokens/min
                  budget: 1 usd/month
                plan: attribute:plan
                plans:
                  pro: { rate: 10/s burst 20, daily: 10k/day, tokens: 400k tokens/min, budget: 50 usd/month }
              login: { match: POST /login, key: ip, limit: 20/min }
              search: { match: GET /search, key: "header:x-api-key", limit: 4/s, mode: shadow }
            """;

    static Browser browser;

    @RegisterExtension
    final Site site = new Site();

    Limiter limiter;

    @BeforeAll
    static void startBrowser() throws IOException {
        browser = Browser.start();
    }

    @AfterAll
    static void stopBrowser() {
        browser.close();
    }

    @BeforeEach
    void useADesktop() {
        browser.open("about:blank");
        // Reading empties the log of what the last test left, such as a poll after its server had stopped.
        browser.complaints();
        browser.emulate(DESKTOP, 1160, false);
    }

    void serve(Limiter served) throws Exception {
        limiter = served;
        site.at("/app").servlet("/admin/*", new AdminServlet(limiter, TOKEN)).start();
        site.send("/app/admin/");
    }

    void signIn() {
        signIn(site.url("/app/admin"));
    }

    void signIn(String url) {
        browser.open(url);
        browser.awaitText("#sign-in", "Admin token");
        browser.press(TOKEN + ENTER);
        browser.awaitText("#node", "Node 127.0.0.1");
        assertThat(browser.complaints()).allMatch(complaint -> complaint.contains("status of 401"));
    }

    boolean chat(String user, String plan) {
        Caller caller = new Caller() {
            @Override
            public String principal() {
                return user;
            }
        };
        Cost cost = Cost.of("tokens", 300).and("usd", new BigDecimal("0.0045"));
        try (Permit permit =
                limiter.tryAcquire(Call.to("chat", caller).withPlan(plan).withCost(cost))) {
            return permit.granted();
        }
    }

    void exhaust(String user) {
        for (int i = 0; i < 7; i++) {
            chat(user, "free");
        }
    }

    void playFiveMinutes() {
        Random random = new Random(7);
        for (int second = 0; second < 300; second++) {
            for (int i = random.nextInt(4) + (second > 150 && second < 210 ? 14 : 3); i > 0; i--) {
                chat(random.nextInt(5) == 0 ? "globex" : "acme", "pro");
            }
            for (int i = second > 90 ? random.nextInt(5) : 0; i > 0; i--) {
                chat("hobbyist", "free");
            }
            for (int i = random.nextInt(2) + (second > 220 && second < 250 ? 4 : 0); i > 0; i--) {
                limiter.tryAcquire("login", second > 220 && second < 250 ? "203.0.113.7" : "198.51.100.24");
            }
            for (int i = random.nextInt(8); i > 0; i--) {
                limiter.tryAcquire("search", "sk-search");
            }
            site.time.advance(Duration.ofSeconds(second < 299 ? 1 : 0));
        }
    }

    /** A limiter on the real clock, as one that shares a Redis needs. */
    Limiter limiterFrom(Path file, String rules) throws IOException {
        return site.closeLater(
                Limiter.builder().config(Files.writeString(file, rules)).build());
    }

    void lookUp(String key) {
        browser.clear("#key");
        browser.type("#key", key + ENTER);
        browser.awaitText(":focus #account-name", key);
    }

    void block(String length, String reason) {
        browser.click("#block-panel summary");
        browser.press(TAB + length + TAB + reason + ENTER);
        browser.awaitText("#outcome", "Blocked until");
    }

    void lift() {
        browser.click("#lift");
        browser.confirm();
        browser.awaitText("#outcome", "Lifted");
    }

    static void awaitRows(String body, int rows) {
        browser.awaitValue("document.querySelector('" + body + "').rows.length", Integer.toString(rows));
    }

    /** Saves the whole page as a phone and a desktop show it, and checks that neither has to scroll sideways. */
    static void shoot(String name) throws IOException {
        for (int width : List.of(PHONE, DESKTOP)) {
            browser.emulate(width, 600, width == PHONE);
            assertThat(browser.evaluate("document.documentElement.scrollWidth")).isEqualTo(Integer.toString(width));
            int height = Integer.parseInt(browser.evaluate("document.documentElement.scrollHeight"));
            browser.emulate(width, height, width == PHONE);
            browser.screenshot(
                    Path.of("target", "screenshots", "admin-" + name + (width == PHONE ? "-phone" : "") + ".png"));
        }
    }
}
