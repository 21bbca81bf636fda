package example;

import static dev.headgate.testing.Browser.ENTER;
import static dev.headgate.testing.Browser.TAB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.testing.Browser;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;

/** The admin page in a real Chromium, behind Spring Security's form login. Each user's role is their name. */
@Tag("slow")
class AdminPageTest {
    @EnableAutoConfiguration
    static class Secured {

        @Bean
        UserDetailsService users() {
            return name ->
                    User.withUsername(name).password("{noop}right").roles(name).build();
        }

        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .formLogin(Customizer.withDefaults())
                    .build();
        }
    }

    private static void signIn(Browser browser, RunningApp app, String user) {
        browser.open(app.uri("http", "/admin/").toString());
        browser.type("#username", user + TAB + "right" + ENTER);
    }

    @Test
    void anOperatorSignsInAndBlocksACallerUntilTheirSignInEnds() throws IOException {
        try (RunningApp app = new RunningApp(
                        Secured.class,
                        "admin.yaml",
                        "headgate.admin.path=admin/",
                        "headgate.admin.role=ROLE_operator");
                Browser browser = Browser.start()) {
            Limiter limiter = app.bean(Limiter.class);
            limiter.tryAcquire("export", "ann");
            signIn(browser, app, "operator");

            browser.click("#heaviest button");
            browser.awaitText("#bars", "1 of 9 requests used");
            browser.click("#block-panel summary");
            browser.press(TAB + "1h" + TAB + "card declined" + ENTER);

            assertThat(browser.awaitText("#in-force", "card declined")).contains("the user operator");
            assertThat(limiter.tryAcquire("export", "ann").granted()).isFalse();

            browser.forgetCookies();
            browser.awaitText("#trouble", "Reload the page to sign in");

            signIn(browser, app, "customer");
            browser.awaitText("body", "You do not have the role");
        }
    }
}
