package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.ManualTimeSource;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.CookieManager;
import java.net.HttpCookie;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.Principal;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.security.authentication.AuthenticationEventPublisher;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.ProviderManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.authentication.dao.DaoAuthenticationProvider;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.SimpleUrlAuthenticationFailureHandler;
import org.springframework.security.web.authentication.UsernamePasswordAuthenticationFilter;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Logins that answer 302 whatever their result, behind CSRF protection. Every user's password is "right". */
class FormLoginTest {
    private static final String GOOD = "302 /";
    private static final String BAD = "302 /failed";
    private static final String REFUSED = "429";
    private static RunningApp app;

    private final CookieManager cookies = new CookieManager();
    private final HttpClient browser = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .cookieHandler(cookies)
            .build();

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Logins {
        private static final UserDetailsService USERS =
                name -> User.withUsername(name).password("{noop}right").build();

        @Bean
        UserDetailsService users() {
            return USERS;
        }

        @Bean
        AuthenticationManager manager() {
            return managerWithNoEvents();
        }

        private static ProviderManager managerWithNoEvents() {
            return new ProviderManager(new DaoAuthenticationProvider(USERS));
        }

        @Bean
        @Order(1)
        SecurityFilterChain usual(HttpSecurity http) throws Exception {
            return http.securityMatcher("/usual/**")
                    .formLogin(form -> form.loginProcessingUrl("/usual/login").failureUrl("/failed"))
                    .rememberMe(remember -> remember.key("test"))
                    .build();
        }

        /** It leaves nothing in the session either. */
        @Bean
        @Order(2)
        SecurityFilterChain ownManager(HttpSecurity http) throws Exception {
            return http.securityMatcher("/own-manager/**")
                    .authenticationManager(managerWithNoEvents())
                    .formLogin(form -> form.loginProcessingUrl("/own-manager/login")
                            .failureHandler((request, response, failure) -> response.sendRedirect("/failed")))
                    .build();
        }

        @Bean
        @Order(3)
        SecurityFilterChain ownFilter(HttpSecurity http) throws Exception {
            UsernamePasswordAuthenticationFilter filter =
                    new UsernamePasswordAuthenticationFilter(managerWithNoEvents());
            filter.setFilterProcessesUrl("/own-filter/login");
            filter.setAuthenticationFailureHandler(new SimpleUrlAuthenticationFailureHandler("/failed"));
            return http.securityMatcher("/own-filter/**").addFilter(filter).build();
        }

        @Bean
        @Order(4)
        SecurityFilterChain others(HttpSecurity http) throws Exception {
            return http.httpBasic(Customizer.withDefaults())
                    .rememberMe(remember -> remember.key("test"))
                    .build();
        }

        @RestController
        static class Pages {
            private final Map<String, AuthenticationManager> managers;

            Pages(AuthenticationManager bean, AuthenticationEventPublisher events) {
                ProviderManager publishing = managerWithNoEvents();
                publishing.setAuthenticationEventPublisher(events);
                managers = Map.of("bean", bean, "events", publishing);
            }

            @GetMapping("/csrf")
            String csrf(CsrfToken token) {
                return token.getToken();
            }

            @PostMapping("/controller-{manager}/login")
            void login(@PathVariable String manager, String username, String password, HttpServletResponse response)
                    throws IOException {
                try {
                    managers.get(manager)
                            .authenticate(UsernamePasswordAuthenticationToken.unauthenticated(username, password));
                    response.sendRedirect("/");
                } catch (AuthenticationException e) {
                    response.sendRedirect("/failed");
                }
            }

            @PostMapping("/unchecked/login")
            void unchecked(Principal user, HttpServletResponse response) throws IOException {
                response.sendRedirect("/" + user.getName());
            }
        }
    }

    @BeforeAll
    static void start() {
        app = new RunningApp(Logins.class, "logins.yaml");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private HttpResponse<String> send(HttpRequest.Builder request) {
        return browser.sendAsync(request.build(), BodyHandlers.ofString()).join();
    }

    private static HttpRequest.Builder form(String kind, String fields) {
        return app.request("/" + kind + "/login")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(BodyPublishers.ofString(fields));
    }

    private HttpRequest.Builder formWithToken(String kind, String fields) {
        return form(kind, fields + "&_csrf=" + send(app.request("/csrf")).body());
    }

    /** The status, and the path that it redirects to. */
    private String answer(HttpRequest.Builder request) {
        HttpResponse<String> response = send(request);
        return response.statusCode()
                + response.headers()
                        .firstValue("Location")
                        .map(to -> " " + URI.create(to).getPath())
                        .orElse("");
    }

    private List<String> logIn(String kind, String user, String... passwords) {
        return Stream.of(passwords)
                .map(password -> answer(formWithToken(kind, "username=" + user + "&password=" + password)))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"usual", "own-manager", "own-filter", "controller-bean", "controller-events"})
    void failuresLockTheAccountOut(String kind) {
        String user = "ann-" + kind;
        assertThat(logIn(kind, user, "a", "b")).containsExactly(BAD, BAD);
        assertThat(logIn(kind, "+ANN-" + kind, "c", "right")).containsExactly(BAD, REFUSED);
        assertThat(logIn(kind, "bob", "right")).containsExactly(GOOD);

        app.bean(ManualTimeSource.class).advance(Duration.ofMinutes(29));
        assertThat(logIn(kind, user, "right")).containsExactly(REFUSED);
        app.bean(ManualTimeSource.class).advance(Duration.ofMinutes(1));
        assertThat(logIn(kind, user, "right")).containsExactly(GOOD);
    }

    @ParameterizedTest
    @ValueSource(strings = {"usual", "own-manager", "own-filter"})
    void aGoodLoginForgetsTheFailures(String kind) {
        assertThat(logIn(kind, "cat-" + kind, "a", "b", "right", "c", "d", "e", "f"))
                .containsExactly(BAD, BAD, GOOD, BAD, BAD, BAD, REFUSED);
    }

    @Test
    void aRequestWithNoCsrfTokenNeitherCountsNorResets() {
        assertThat(logIn("usual", "dan", "a", "b")).containsExactly(BAD, BAD);
        assertThat(answer(form("usual", "username=dan&password=right"))).isEqualTo("403");
        assertThat(logIn("usual", "dan", "c", "d")).containsExactly(BAD, REFUSED);
    }

    @Test
    void aGuessersOwnCredentialsDoNotResetAnotherAccount() {
        assertThat(logIn("usual", "eve", "right&remember-me=on")).containsExactly(GOOD);
        HttpCookie remembered = cookies.getCookieStore().getCookies().stream()
                .filter(cookie -> cookie.getName().equals("remember-me"))
                .findFirst()
                .orElseThrow();
        cookies.getCookieStore().removeAll();
        assertThat(logIn("usual", "fay", "a", "b")).containsExactly(BAD, BAD);

        String basic = "Basic " + Base64.getEncoder().encodeToString("eve:right".getBytes(UTF_8));
        assertThat(answer(formWithToken("unchecked", "username=fay").header("Authorization", basic)))
                .isEqualTo("302 /eve");
        HttpRequest.Builder withCookie = formWithToken("unchecked", "username=fay");
        cookies.getCookieStore().add(app.uri("http", "/"), remembered);
        assertThat(answer(withCookie)).isEqualTo("302 /eve");

        assertThat(logIn("usual", "fay", "c", "d")).containsExactly(BAD, REFUSED);
    }
}
