package dev.headgate.servlet.internal.admin;

import static dev.headgate.testing.Browser.ENTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Cost;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding a caller on the page, and giving them quota. */
class PageUsageTest extends PageFixture {
    @Test
    void theLimitThatRefusedACallerIsMarkedAndAGrantStartsOnItsUnit() throws Exception {
        serve(site.limiter(RULES));
        limiter.tryAcquire("chat", "ann", Cost.of("tokens", 15_000));
        limiter.tryAcquire("chat", "ann", Cost.of("tokens", 15_000));
        signIn();

        browser.click("#most-refused button");

        browser.awaitText("[data-limit='chat.tokens']", "last refused them");
        assertThat(browser.evaluate("document.querySelectorAll('#bars .scope').length"))
                .isEqualTo("1");
        browser.type("#amount", "10000" + ENTER);
        browser.awaitText("#outcome", "Granted 10000 tokens.");

        exhaust("bob");
        lookUp("bob");
        assertThat(browser.text("[data-limit='chat.rate']")).contains("holds them back");
        assertThat(browser.evaluate("document.getElementById('unit').value")).isEqualTo("requests");
    }

    @Test
    void aKeyThatNobodyHasUsedSaysSoAndAGrantAsksFirst() throws Exception {
        serve(site.limiter("policies: { api: { key: principal, limit: 100/day } }"));
        signIn();
        lookUp("amn");
        assertThat(browser.text("#usage-note")).contains("No usage");
        shoot("unused");

        browser.type("#amount", "5" + ENTER);
        assertThat(browser.decline()).contains("amn has no usage");
        browser.click("#grant button");
        browser.confirm();

        browser.awaitText("#outcome", "Granted 5 requests.");
        assertThat(limiter.usage("api", "amn").get(0).remaining()).isEqualTo(105);
    }

    @Test
    void aPlanFromTheRequestIsSaidToBeTheLastOneSeen() throws Exception {
        serve(site.limiter(RULES));
        chat("acme", "pro");
        signIn();

        lookUp("acme");
        assertThat(browser.text("#account-about")).contains("last seen on the pro plan");
        assertThat(browser.text("#plan-note")).contains("If they have another plan by now");

        browser.click("#plan option[value=pro]");
        browser.click("#look-up button");
        browser.awaitText("#account-about", "chat, on the pro plan");
        assertThat(browser.text("#plan-note")).isEmpty();
    }

    @Test
    void anErrorGoesWithTheNextSuccess() throws Exception {
        serve(site.limiter(RULES));
        exhaust("acme");
        signIn();
        lookUp("acme");
        browser.type("#amount", "many" + ENTER);
        browser.awaitText("#outcome", "must be a plain number");

        browser.clear("#amount");
        browser.type("#amount", "2" + ENTER);

        assertThat(browser.awaitText("#outcome", "Granted")).isEqualTo("Granted 2 requests.");
    }

    @Test
    void aGrantUnderAPolicyThatAReloadHasRemovedIsRefused(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("headgate.yaml");
        serve(limiterFrom(file, RULES));
        exhaust("acme");
        signIn();
        lookUp("acme");

        Files.writeString(file, "policies: { other: { limit: 1/s } }");
        browser.awaitText("#account-stale", "removed from the rules");
        browser.type("#amount", "2" + ENTER);

        browser.awaitText("#outcome[data-tone=bad]", "The policy chat has been removed from the rules.");
        shoot("removed");
    }

    @Test
    void aListOfMoreThanTenCallersCanBeMadeLonger() throws Exception {
        serve(site.limiter(RULES));
        for (int i = 0; i < 105; i++) {
            exhaust("user-" + i);
        }
        signIn();
        awaitRows("#most-refused", 10);

        browser.click("#most-refused-more");
        awaitRows("#most-refused", 100);
        awaitRows("#heaviest", 10);
        assertThat(browser.text("#most-refused-cut")).contains("first 100");

        browser.click("#most-refused-more");
        awaitRows("#most-refused", 10);
    }
}
