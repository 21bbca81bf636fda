package dev.headgate.servlet.internal.admin;

import static dev.headgate.testing.Browser.ENTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.Site;
import jakarta.servlet.ServletRegistration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What lies between the page and the servlet: a container's sign-in, a proxy, and their failures. */
class PageConnectionTest extends PageFixture {
    @RegisterExtension
    final Site front = new Site();

    private final PrefixProxy proxy = new PrefixProxy(site);

    private void openACallerThroughTheProxy() throws Exception {
        serve(site.limiter("policies: { api: { key: principal, limit: 100/day } }"));
        limiter.tryAcquire("api", "ann");
        front.on(PrefixProxy.MAPPING, proxy).start();
        signIn(front.url("/ops/app/admin"));
        lookUp("ann");
    }

    private long remaining() {
        return limiter.usage("api", "ann").get(0).remaining();
    }

    @Test
    void behindAProxyWithAPrefixAGrantWhoseAnswerIsLostCountsOnce() throws Exception {
        openACallerThroughTheProxy();
        assertThat(browser.evaluate("location.pathname")).isEqualTo("/ops/app/admin/");
        proxy.loseAnswersTo("api/grant");
        browser.type("#amount", "10" + ENTER);
        browser.awaitText("#outcome", "it will not be granted twice");
        assertThat(remaining()).isEqualTo(109);
        shoot("lost-answer");

        proxy.loseNothing();
        browser.click("#grant button");
        browser.awaitText("#outcome", "nothing more was added");
        assertThat(remaining()).isEqualTo(109);

        browser.type("#amount", "10" + ENTER);
        browser.awaitText("#bars", "of 119 requests");
        assertThat(remaining()).isEqualTo(119);
    }

    /** The servlet answers so only if Redis fails in the midst of a grant, so the proxy does in its place. */
    @Test
    void aGrantThatTheServerCannotDecideIsSentAnewOnlyAfterAQuestion() throws Exception {
        AtomicBoolean undecidable = new AtomicBoolean(true);
        front.on("/ops/app/admin/api/grant", (request, response) -> {
            if (undecidable.getAndSet(false)) {
                response.setStatus(409);
                response.getWriter().print("{\"detail\": \"This grant was sent before.\"}");
            } else {
                proxy.handle(request, response);
            }
        });
        openACallerThroughTheProxy();
        browser.type("#amount", "10" + ENTER);
        browser.awaitText("#outcome", "sent before");

        browser.click("#grant button");

        assertThat(browser.confirm()).contains("may have been applied");
        browser.awaitText("#outcome", "Granted 10 requests.");
        assertThat(remaining()).isEqualTo(109);
    }

    @Test
    void anUpdateThatFailedIsNoLongerMentionedOnceOneSucceeds() throws Exception {
        openACallerThroughTheProxy();
        proxy.loseAnswersTo("api/usage");
        browser.awaitText("#account-stale", "not up to date");

        proxy.loseNothing();
        limiter.tryAcquire("api", "ann");

        browser.awaitText("#bars", "2 of 100");
        assertThat(browser.text("#account-stale") + browser.text("#outcome")).isEmpty();
    }

    @Test
    void aServerThatHasStoppedIsToldOfInPlainWords() throws Exception {
        serve(site.limiter(RULES));
        exhaust("acme");
        signIn();
        lookUp("acme");

        site.stop();
        browser.type("#amount", "2" + ENTER);

        assertThat(browser.awaitText("#outcome", "Press Grant again")).startsWith("The server cannot be reached.");
        browser.awaitText("#trouble", "These figures are not up to date. The server cannot be reached.");
        shoot("server-stopped");
    }

    @Test
    void aUserInTheRoleNeedsNoTokenAndIsNamedWithTheirBlock() throws Exception {
        limiter = site.limiter(RULES);
        site.use(Container.underTest().start("", (classes, context) -> {
            ServletRegistration.Dynamic admin = context.addServlet("admin", new AdminServlet(limiter));
            admin.setInitParameter("role", Container.ROLE);
            admin.addMapping("/members/*");
        }));

        browser.open(site.url("/members/").replace("//", "//bob:bob@"));
        browser.awaitText("#policies", "POST /login");
        lookUp("acme");
        block("1h", "card declined");

        browser.awaitText("#in-force", "the user bob");
        assertThat(chat("acme", "pro")).isFalse();
    }
}
