package example;

import dev.headgate.ManualTimeSource;
import dev.headgate.Plan;
import dev.headgate.RateLimited;
import dev.headgate.spring.LimiterCustomizer;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatchers;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.resources.LoopResources;

/** A WebFlux application with Spring Security and an exception handler that catches everything. */
@EnableAutoConfiguration
@Import({WebFluxApp.Api.class, WebFluxApp.Inner.class, WebFluxApp.CatchAll.class, Suspending.class})
class WebFluxApp {
    static final CountDownLatch PLAN_ASKED = new CountDownLatch(1);
    static final CountDownLatch PLAN_KNOWN = new CountDownLatch(1);

    @Bean
    ManualTimeSource time() {
        return new ManualTimeSource(Instant.EPOCH);
    }

    @Bean
    LimiterCustomizer customizer(ManualTimeSource time) {
        return builder -> builder.timeSource(time)
                .planResolver("plans", WebFluxApp::slowPlan, Duration.ofMinutes(1), Duration.ofMinutes(1));
    }

    /** With one event loop, a request that blocked it would hold up every other. */
    @Bean
    ReactorResourceFactory oneEventLoop() {
        ReactorResourceFactory resources = new ReactorResourceFactory();
        resources.setUseGlobalResources(false);
        resources.setLoopResourcesSupplier(() -> LoopResources.create("only-loop", 1, true));
        resources.setShutdownQuietPeriod(Duration.ZERO);
        return resources;
    }

    private static Plan slowPlan(String customer) {
        PLAN_ASKED.countDown();
        try {
            PLAN_KNOWN.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return Plan.named("pro");
    }

    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
        ReactiveAuthenticationManager anyPassword =
                login -> Mono.just(UsernamePasswordAuthenticationToken.authenticated(
                        login.getName(), "", AuthorityUtils.createAuthorityList("ROLE_" + login.getName())));
        return http.httpBasic(basic -> basic.authenticationManager(anyPassword))
                .authenticationManager(anyPassword)
                // It moves each request off the event loop, so it covers only the paths that need a user.
                .securityMatcher(ServerWebExchangeMatchers.pathMatchers("/orders", "/admins"))
                .anonymous(Customizer.withDefaults())
                .build();
    }

    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler
        ResponseEntity<String> anything(Exception thrown) {
            return ResponseEntity.internalServerError().body("caught " + thrown);
        }
    }

    static class Inner {
        @RateLimited(limit = 1, window = "1m", key = "header:X-User")
        public Mono<String> call() {
            return Mono.just("inner");
        }
    }

    @RestController
    static class Api {
        private final Inner inner;

        Api(Inner inner) {
            this.inner = inner;
        }

        @GetMapping("/ping")
        public String ping() {
            return Thread.currentThread().getName();
        }

        @GetMapping("/orders")
        @RateLimited(limit = 1, window = "1m")
        public Mono<String> orders() {
            return Mono.just("orders");
        }

        @GetMapping("/admins")
        @RateLimited(policy = "admins")
        public Mono<String> admins() {
            return Mono.just("no admin");
        }

        @GetMapping("/nested")
        public Mono<String> nested() {
            return Mono.just("hop").publishOn(Schedulers.boundedElastic()).flatMap(value -> inner.call());
        }

        @GetMapping(path = "/events", produces = "text/event-stream")
        @RateLimited(policy = "stream")
        public Flux<String> events() {
            return Flux.<String>never().startWith("first");
        }

        @GetMapping(path = "/entity", produces = "text/event-stream")
        @RateLimited(policy = "stream")
        public Mono<ResponseEntity<Flux<String>>> entity() {
            return Mono.just(ResponseEntity.ok(Flux.<String>never().startWith("first")));
        }

        @GetMapping("/queued")
        @RateLimited(limit = 1, window = "1m", key = "header:X-User", maxWait = "1h", name = "queued")
        public Mono<String> queued() {
            return Mono.just("queued");
        }

        @GetMapping("/planned")
        @RateLimited(policy = "planned")
        public Mono<String> planned() {
            return Mono.just("planned");
        }

        @GetMapping("/broken")
        @RateLimited(policy = "refunded")
        public Mono<String> broken() {
            return Mono.error(new IllegalStateException("broken"));
        }

        @GetMapping("/plain")
        @RateLimited(limit = 9, window = "1m")
        public String plain() {
            return "plain";
        }
    }
}
