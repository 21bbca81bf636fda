package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag("slow")
class ShutdownTest {
    private static final String LIMIT = "10000 tokens/month";
    private static final Call JOB = Call.to("jobs", "ann").withEstimate(Cost.of("tokens", 4000));

    private final RedisServer redis = RedisServer.start();
    private final LogCapture log = new LogCapture();

    @EnableAutoConfiguration
    @RestController
    static class Metered {
        final CountDownLatch began = new CountDownLatch(1);
        final CountDownLatch mayEnd = new CountDownLatch(1);

        @Bean(destroyMethod = "shutdown")
        static RedissonClient redisson(@Value("${redis}") String url) {
            Config config = new Config();
            config.useSingleServer().setAddress(url).setConnectionMinimumIdleSize(1);
            return Redisson.create(config);
        }

        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.build();
        }

        @GetMapping("/chat")
        String chat(HttpServletRequest request) throws InterruptedException {
            began.countDown();
            mayEnd.await();
            RateLimitFilter.permit(request).settle(Cost.of("tokens", 300));
            return "done";
        }
    }

    @AfterEach
    void stop() {
        log.close();
        redis.close();
    }

    @Test
    void aRequestAndThenATaskSettleBeforeTheExecutorAndTheRedissonBeanStop() throws Exception {
        ConfigurableApplicationContext context = SpringApplication.run(
                Metered.class,
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--redis=" + redis.url(),
                "--headgate.redis.timeout=10s",
                "--headgate.policies.chat.match=/chat",
                "--headgate.policies.chat.key=global",
                "--headgate.policies.chat.limit=" + LIMIT,
                "--headgate.policies.jobs.limit=" + LIMIT);
        Metered app = context.getBean(Metered.class);
        Limiter limiter = context.getBean(Limiter.class);
        Executor tasks = context.getBean("applicationTaskExecutor", Executor.class);
        URI chat =
                URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/chat");
        CompletableFuture<HttpResponse<String>> response = HttpClient.newHttpClient()
                .sendAsync(HttpRequest.newBuilder(chat).build(), HttpResponse.BodyHandlers.ofString());
        assertThat(app.began.await(30, TimeUnit.SECONDS)).isTrue();

        try (LogCapture closingLog = new LogCapture()) {
            CompletableFuture<?> closing = CompletableFuture.runAsync(context::close);
            await().until(context::isClosed);
            Permit job = limiter.tryAcquire(JOB);
            app.mayEnd.countDown();
            assertThat(response.get(30, TimeUnit.SECONDS).body()).isEqualTo("done");

            await().atMost(Duration.ofSeconds(20))
                    .until(() -> closingLog.lines().toString().contains("running call(s)"));
            CompletableFuture.runAsync(() -> job.settle(Cost.of("tokens", 400)), tasks)
                    .get(10, TimeUnit.SECONDS);
            closing.get(30, TimeUnit.SECONDS);
        }
        try (Limiter next = Limiter.builder()
                .redisUrl(redis.url())
                .redisTimeout(Duration.ofSeconds(10))
                .policy(Policy.named("chat").key("global").limit(LIMIT).build())
                .policy(Policy.named("jobs").limit(LIMIT).build())
                .build()) {
            assertThat(next.usage("chat", "anyone").get(0).used()).isEqualTo(300);
            assertThat(next.usage("jobs", "ann").get(0).used()).isEqualTo(400);
        }
    }

    @Test
    void aCallThatNeverEndsIsWaitedForOnceAndNotWhenTheContextOnlyPauses() {
        Map<String, Object> properties = Map.of(
                "headgate.redis.url",
                redis.url(),
                "headgate.local.shutdown-timeout",
                "1s",
                "headgate.policies.jobs.limit",
                LIMIT);
        try (ConfigurableApplicationContext context = Contexts.start(fresh ->
                fresh.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties)))) {
            assertThat(context.getBean(Limiter.class).tryAcquire(JOB).granted()).isTrue();
            context.stop();
            assertThat(log.lines()).noneMatch(line -> line.contains("running call(s)"));
            context.start();
        }
        assertThat(log.lines())
                .filteredOn(line -> line.contains("running call(s)"))
                .hasSize(1);
        assertThat(log.lines()).anyMatch(line -> line.contains("neither settled nor closed"));
    }
}
