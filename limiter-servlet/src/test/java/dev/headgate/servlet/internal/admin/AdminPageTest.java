package dev.headgate.servlet.internal.admin;

import static dev.headgate.testing.Browser.ENTER;
import static dev.headgate.testing.Browser.TAB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Caller;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.testing.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Signing in, the figures of one node, and how the page behaves. */
class AdminPageTest extends PageFixture {
    @Test
    void aWrongTokenShowsNothingAndIsAskedForAgain() throws Exception {
        serve(site.limiter(RULES));
        browser.open(site.url("/app/admin/"));
        browser.awaitText("#sign-in", "Admin token");
        browser.press("wrong" + ENTER);

        browser.awaitText("#trouble", "missing or wrong");
        assertThat(browser.evaluate("document.body.textContent")).doesNotContain("login");

        browser.press(TOKEN + ENTER);
        browser.awaitText("#policies", "POST /login");
        assertThat(browser.evaluate("localStorage.length + sessionStorage.length + document.cookie + location.search"))
                .isEqualTo("0");
    }

    @Test
    void whatRunningCallsHaveReservedIsShownBesideTheUse() throws Exception {
        serve(site.limiter("policies: { llm: { limit: 1000 tokens/day } }"));
        signIn();
        try (Permit running = limiter.tryAcquire(Call.to("llm", "ann").withEstimate(Cost.of("tokens", 900)))) {
            assertThat(running.granted()).isTrue();
            assertThat(limiter.tryAcquire("llm", "ann", Cost.of("tokens", 900)).granted())
                    .isFalse();
            browser.awaitText("#most-refused", "llm");
            browser.click("#most-refused button");
            assertThat(browser.awaitText("#bars", "tokens used")).contains("900 of them reserved by running calls");
        }
    }

    @Test
    void aKeyWithMarkupStaysTextAndItsCallerCanBeUnblocked() throws Exception {
        serve(site.limiter(RULES));
        signIn();
        exhaust(MARKUP);

        assertThat(browser.awaitText("#most-refused", MARKUP)).contains("chat.rate");
        browser.awaitText("[data-policy=chat] .legend", "2 refused");
        browser.click("#most-refused button");
        browser.awaitText("#bars", "5 of 5 requests used");
        assertThat(browser.text("#account-name")).isEqualTo(MARKUP);
        assertThat(browser.text("#bars")).contains("0.0225 of 1 usd used", "resets in 12 hours");

        browser.click("#reset");
        assertThat(browser.confirm()).contains(MARKUP);
        browser.awaitText("#bars", "0 of 5 requests used");

        assertThat(chat(MARKUP, "free")).isTrue();
        assertThat(browser.evaluate("document.images.length + document.title")).isEqualTo("0Headgate admin");
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void theKeyboardAloneGrantsQuotaAndKeepsItsPlaceThroughAnUpdate() throws Exception {
        serve(site.limiter(RULES));
        exhaust("acme");
        signIn();

        for (int i = 0; i < 3 && !browser.text(":focus").equals("acme"); i++) {
            browser.press(TAB);
        }
        exhaust("globex");
        exhaust("globex");
        browser.awaitText("#heaviest", "globex");
        browser.press(ENTER);
        browser.awaitText(":focus", "acme by principal, under chat");
        browser.press(TAB + "3" + ENTER);

        browser.awaitText("#outcome", "Granted 3 requests.");
        assertThat(limiter.usage("chat", "acme").get(0).remaining()).isEqualTo(3);
    }

    @Test
    void aTypedKeyIsLookedUpAndAMistakeIsExplained() throws Exception {
        serve(site.limiter(RULES));
        chat("acme", "pro");
        signIn();

        browser.type("#key", "acme" + ENTER);
        browser.awaitText("#account-title", "on the pro plan");
        browser.type("#amount", "1.5" + ENTER);

        browser.awaitText("#outcome", "must be a whole number");
    }

    @Test
    void theLookUpFormFollowsACallerChosenFromAList() throws Exception {
        serve(site.limiter(RULES));
        limiter.tryAcquire("login", "203.0.113.7");
        signIn();
        browser.type("#key", "acme" + ENTER);
        browser.awaitText("#account-title", "under chat");

        browser.click("#heaviest button");
        browser.awaitText("#account-title", "under login");

        assertThat(browser.evaluate("['policy', 'source', 'key'].map(id => document.getElementById(id).value).join()"))
                .isEqualTo("login,ip,");
    }

    @Test
    void anOutageAndABadRulesFileAreShownAsTheyHappen(@TempDir Path folder) throws Exception {
        RedisServer redis = site.closeLater(RedisServer.start());
        Path file = Files.writeString(
                folder.resolve("headgate.yaml"), "redis: { url: '" + redis.url() + "', timeout: 2s }\n" + RULES);
        serve(site.closeLater(Limiter.builder().config(file).build()));
        exhaust("acme");
        signIn();
        browser.awaitText("#redis", "Up");
        browser.click("#heaviest button");
        browser.awaitText("#account-scope", "shared by all nodes");

        redis.kill();
        Files.writeString(file, RULES.replace("20/min", "20/minuet"));
        exhaust("globex");

        browser.awaitText("#redis", "Down");
        browser.awaitText("#account-scope", "estimate");
        browser.awaitText("#rules-detail", "did you mean \"minute\"");
        shoot("outage");
    }

    @Test
    void itFitsAPhoneAndFollowsDarkMode() throws Exception {
        serve(site.limiter(RULES));
        playFiveMinutes();
        signIn();
        String light = browser.evaluate("getComputedStyle(document.body).backgroundColor");
        browser.click("#most-refused button");
        browser.awaitText("#bars", "usd used");

        exhaust("W".repeat(64));
        browser.awaitText("#heaviest", "WWW");
        browser.emulate(360, 2900, true);

        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isNotEqualTo(light);
        assertThat(browser.evaluate("document.documentElement.scrollWidth")).isEqualTo("360");
        shoot("busy");
    }

    @Test
    void aSourceThatIsNeverThereIsShownWithItsPolicy() throws Exception {
        serve(site.limiter(RULES));
        for (int i = 0; i < 100; i++) {
            limiter.tryAcquire(Call.to("search", new Caller() {})).close();
        }

        signIn();

        browser.awaitText("#policies", "Never seen");
        browser.awaitText("#policies", "source missing");
    }

    @Test
    void aLockOutIsShownAndEndsWithAReset() throws Exception {
        serve(site.limiter("policies: { login: { key: principal, limit: 1/h, lockout: [5h, 9h] } }"));
        limiter.tryAcquire("login", "ann");
        limiter.tryAcquire("login", "ann");
        signIn();
        browser.awaitText("#policies", "5 hours, 9 hours");
        browser.click("#most-refused button");
        browser.awaitText("#lockout", "Locked out until");

        browser.click("#reset");
        browser.confirm();
        browser.awaitText("#bars", "0 of 1 requests used");
        assertThat(browser.text("#lockout")).isEmpty();
    }
}
