package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.Permit;
import dev.headgate.RateLimited;
import dev.headgate.internal.observe.Console;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** Spring MVC handlers on Tomcat that return a {@code Mono} or {@code Flux}. */
class MvcPublishersTest {
    private static RunningApp app;

    @EnableAutoConfiguration
    @Import({Api.class, Inner.class})
    static class App {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.httpBasic(Customizer.withDefaults())
                    .authenticationManager(login -> UsernamePasswordAuthenticationToken.authenticated(
                            login.getName(), "", AuthorityUtils.createAuthorityList("ROLE_" + login.getName())))
                    .build();
        }
    }

    static class Inner {
        @RateLimited(limit = 1, window = "day", key = "principal")
        @RateLimited(policy = "admins")
        public Mono<String> byUser() {
            return Mono.just("inner");
        }

        @RateLimited(limit = 1, window = "day", key = "header:X-User + query:q + cookie:c")
        public Mono<String> byRequest() {
            return Mono.just("inner");
        }
    }

    @RestController
    static class Api {
        static final Sinks.Many<String> EVENTS = Sinks.many().replay().all();
        static final List<Mono<String>> LEFT_BEHIND = new CopyOnWriteArrayList<>();

        private final Inner inner;

        Api(Inner inner) {
            this.inner = inner;
        }

        @GetMapping(path = "/events", produces = "text/event-stream")
        @RateLimited(policy = "stream")
        public Flux<String> events() {
            return EVENTS.asFlux().startWith("first");
        }

        @GetMapping("/nested")
        public Mono<String> nested() {
            return hop().flatMap(value -> inner.byUser());
        }

        @GetMapping("/entity")
        public ResponseEntity<Mono<String>> entity() {
            return ResponseEntity.accepted().header("X-Kept", "yes").body(nested());
        }

        @GetMapping("/behind")
        public void behind() {
            LEFT_BEHIND.add(inner.byRequest());
        }

        @GetMapping("/queued")
        @RateLimited(limit = 1, window = "1m", key = "header:X-User", maxWait = "1h", name = "queued")
        public Mono<String> queued() {
            return Mono.just("queued");
        }

        @GetMapping("/chat")
        @RateLimited(limit = 9, window = "day")
        public Mono<String> chat() {
            return hop().doOnEach(
                            signal -> signal.getContextView().get(Permit.class).settle(Cost.of("tokens", 20)));
        }

        private static Mono<String> hop() {
            return Mono.just("hop").publishOn(Schedulers.parallel());
        }
    }

    @BeforeAll
    static void start() {
        app = new RunningApp(App.class, "publishers.yaml");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static HttpRequest.Builder from(String user, String path) {
        return app.request(path)
                .header("X-User", user)
                .header("Cookie", "c=1")
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString((user + ":x").getBytes(UTF_8)));
    }

    private static long used(String policy, String user) {
        return app.bean(Limiter.class).usage(policy, user).get(0).used();
    }

    @Test
    void aFluxHoldsItsSlotAndASecondOneIsA429() throws Exception {
        HttpResponse<Stream<String>> stream =
                RunningApp.HTTP.send(from("ann", "/events").build(), BodyHandlers.ofLines());
        assertThat(stream.headers().firstValue("RateLimit").orElseThrow()).contains(";r=0");
        HttpResponse<String> refused = app.send(from("ann", "/events"));
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.headers().firstValue("Retry-After")).isPresent();
        assertThat(refused.headers().firstValue("Content-Type")).contains("application/problem+json");
        Api.EVENTS.tryEmitComplete().orThrow();
        assertThat(stream.body()).anyMatch(line -> line.endsWith("first"));
        assertThat(used("stream", "ann")).isZero();
    }

    @Test
    void theUserAndTheirRolesOutlastAThreadHopInAHandlerWithNoLimit() {
        assertThat(Stream.of("ann", "bob", "ann", "admin")
                        .map(user -> app.send(from(user, "/nested")).statusCode()))
                .containsExactly(200, 200, 429, 429);
        assertThat(Stream.of("cy", "di", "cy")
                        .map(user -> app.send(from(user, "/entity")).statusCode()))
                .containsExactly(202, 202, 429);
        assertThat(app.send(from("ed", "/entity")).headers().firstValue("X-Kept"))
                .contains("yes");
    }

    @Test
    void aPublisherKeepsItsCallerAfterTheRequestIsRecycled() {
        Stream.of("ann", "bob", "ann").forEach(user -> app.send(from(user, "/behind?q=1")));
        assertThat(Api.LEFT_BEHIND.stream().map(call -> Contexts.granted(call::block)))
                .containsExactly(1, 1, 0);
    }

    @Test
    void aRequestThatHasWaitedGetsItsHeaders() {
        app.send(from("ann", "/queued"));
        CompletableFuture<HttpResponse<String>> waiting =
                RunningApp.HTTP.sendAsync(from("ann", "/queued").build(), BodyHandlers.ofString());
        await().until(() -> Console.of(app.bean(Limiter.class)).queued().getOrDefault("queued", 0) == 1);
        app.bean(ManualTimeSource.class).advance(Duration.ofMinutes(1));
        assertThat(waiting.join().body()).isEqualTo("queued");
        assertThat(waiting.join().headers().firstValue("RateLimit").orElseThrow())
                .contains("queued");
    }

    @Test
    void thePermitInTheContextSettlesWhatTheFilterReserved() {
        assertThat(app.send(from("ann", "/chat")).body()).isEqualTo("hop");
        await().until(() -> used("budget", "ann") == 20);
    }
}
