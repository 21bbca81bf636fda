package dev.headgate.servlet.internal.admin;

import static dev.headgate.testing.Browser.ENTER;
import static dev.headgate.testing.Browser.TAB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Plan;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Blocks, overrides and lock-outs on the page. */
class PageInterventionsTest extends PageFixture {
    @Test
    void aCallerIsBlockedAndLiftedAndTheReasonStaysText() throws Exception {
        serve(site.limiter(RULES));
        chat("acme", "pro");
        signIn();
        lookUp("acme");

        block("2h", MARKUP);

        assertThat(limiter.tryAcquire("chat", "acme").retryAfter()).contains(Duration.ofHours(2));
        assertThat(browser.text("#standing")).contains("Blocked until", MARKUP, "the token's holder");
        assertThat(browser.awaitText("#in-force", "acme")).contains("Blocked", MARKUP, "the token's holder");
        assertThat(browser.text(":focus")).isEqualTo("Block this caller");
        shoot("blocked");

        lift();

        assertThat(chat("acme", "pro")).isTrue();
        assertThat(browser.text(":focus #account-name")).isEqualTo("acme");
        awaitRows("#in-force", 0);
        assertThat(browser.evaluate("document.images.length")).isEqualTo("0");
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void anOverrideTakesAPlanAndLimitsAndAMistakeKeepsTheForm() throws Exception {
        serve(site.limiter(RULES));
        exhaust("acme");
        signIn();
        lookUp("acme");
        browser.click("#override-panel summary");
        browser.type("#override [name=for]", "3d" + TAB + "until Monday" + ENTER);
        browser.awaitText("#outcome", "Choose a plan, or give at least one limit.");
        browser.click("#to-plan option[value=pro]");
        browser.type("[name='limit.daily']", "500/dya" + ENTER);
        browser.awaitText("#outcome", "did you mean");
        shoot("override-form");

        browser.clear("[name='limit.daily']");
        browser.type("[name='limit.daily']", "500/day" + ENTER);

        assertThat(browser.awaitText("#standing", "until Monday")).contains("the pro plan", "daily: 500");
        assertThat(browser.text("#bars")).contains("5 of 500 requests used", "of 50 usd used");
        assertThat(chat("acme", "free")).isTrue();
    }

    @Test
    void aSingleLimitIsOverriddenAndALiftedLockOutKeepsItsFailures() throws Exception {
        serve(site.limiter("policies: { login: { key: principal, limit: 1/h, lockout: 5h } }"));
        limiter.tryAcquire("login", "ann");
        limiter.tryAcquire("login", "ann");
        signIn();
        browser.click("#in-force [data-kind=lockout] .link");
        browser.awaitText("#lockout", "Reset also forgets the failures");
        shoot("lockout");

        lift();
        assertThat(browser.text("#lockout")).isEmpty();
        assertThat(browser.text("#bars")).contains("1 of 1 requests used");

        browser.click("#override-panel summary");
        browser.press(TAB + "9/h" + TAB + "1h" + TAB + "new phone" + ENTER);
        browser.awaitText("#bars", "of 9 requests used");
    }

    @Test
    void theListIsPagedAndFilteredAndARowIsLifted() throws Exception {
        serve(site.limiter(RULES));
        limiter.override(Call.to("chat", "oldest"), Plan.named("pro"), Duration.ofDays(7), "launch week");
        for (int i = 0; i < 20; i++) {
            site.time.advance(Duration.ofSeconds(1));
            limiter.block(Call.to("chat", "user-" + i), Duration.ofHours(1), "card declined");
        }
        signIn();
        browser.awaitText("#page", "Page 1, 21 in all");
        browser.click("#kind option[value=override]");
        awaitRows("#in-force", 1);
        browser.click("#kind option[value='']");
        awaitRows("#in-force", 20);

        browser.click("#older");
        assertThat(browser.awaitText("#in-force", "oldest"))
                .contains("launch week")
                .doesNotContain("user-");
        shoot("second-page");
        browser.click("#in-force .lift");
        assertThat(browser.confirm()).contains("oldest under chat");

        browser.awaitText("#in-force-outcome", "Lifted for oldest");
        awaitRows("#in-force", 20);
        assertThat(browser.text("#pages")).isEmpty();
        assertThat(limiter.usage("chat", "oldest").get(0).plan()).isEmpty();
    }

    @Test
    void blockingAGlobalCounterAsksFirst() throws Exception {
        serve(site.limiter("policies: { all: { key: global, limit: 100/s } }"));
        signIn();
        browser.click("#look-up button");
        browser.awaitText("#account-name", "everyone");
        browser.click("#block-panel summary");

        browser.press(TAB + "1h" + TAB + "upkeep" + ENTER);

        assertThat(browser.confirm()).contains("every call under all");
        browser.awaitText("#in-force", "everyone");
    }
}
